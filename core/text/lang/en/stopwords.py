"""English function words. scikit-learn's list drops content words such as `system` and `thin`."""

_FUNCTION_WORDS = """
a an the this that these those some any each every either neither both all another other such
i me my mine myself we us our ours ourselves you your yours yourself yourselves he him his himself
she her hers herself it its itself they them their theirs themselves
who whom whose which what when where why how whether whatever whenever
am is are was were be been being have has had having do does did doing
will would shall should can cannot could may might must
about above across after against along among around as at before behind below between beyond by
down during for from in into of off on onto out over per since through throughout to toward towards
under until up upon via with within without
and but or nor so yet if because although though unless whereas while than then thus hence
therefore however also again already always ever even here there just more most much many no not
never now once only own quite rather really same still too very
i'm i've i'd i'll we're we've we'd we'll you're you've you'd you'll he's she's it's they're they've
they'd they'll that's there's here's what's who's let's isn't aren't wasn't weren't hasn't haven't
hadn't don't doesn't didn't won't wouldn't shouldn't can't couldn't n't 's 're 've 'll 'd 'm
"""

STOP_WORDS = frozenset(_FUNCTION_WORDS.split())
