"""The English words that opinions are made of, by the part that each plays."""

from core.text.english import BLAME, PRAISE, word_set

_REFUSAL = "(?:(?:does|did|do|wo|would|will|ca|can|could) ?(?:n'?t|not)|unable to)(?: even)?"
_USES = (
    "work|connect|charge|load|open|sync|fit|start|boot|login|pair|update|last|respond|install|play|"
    "download|save|print"
)
EXPRESSIONS = {
    f"{_REFUSAL} (?:{_USES})": "does_not_{}",
    "(?:stop(?:s|ped)|quit|(?:is |are )?not) (?:working|charging|responding|loading)": "stopped_{}",
    "could (?:be|have been) (?:a (?:bit|little) |much )?(?:better|improved)": "could_be_better",
    "needs? (?:some )?improv(?:ement|ing)": "could_be_better",
    "worth (?:the|every|its) (?:extra )?(?:money|price|penny|cost)": "worth_the_money",
    "(?:a )?waste of (?:my |your )?money": "waste_of_money",
    "user friendly": "user-friendly",
    "fast paced?": "fast-paced",
    "laid back": "laid-back",
    "top notch": "top-notch",
    "well (?:made|built|written)": "well-{}",
    "out of date": "outdated",
    "out of the box|as well|so far|at all|of course|for the price": "really",
}
"""Runs of words that act as one token. A {} stands for the last word of the run."""

FAILING_EXPRESSIONS = ("does_not_", "stopped_", "could_be_")

LIKING = word_set(
    "love loved loves loving enjoy enjoyed enjoying like liked likes appreciate adore"
)
HATING = word_set("hate hated hates dislike disliked")
TROUBLES = word_set("problem problems issue issues trouble difficulty complaint complaints")
FAILING = word_set("""
    sucks suck sucked stinks stank stunk crashes crashed crashing freezes froze freezing lags lagged
    lagging broke breaks breaking died dies dying failed fails failing leaks leaked leaking drains
    drained draining overheats overheated overheating rattles rattled squeaks disconnects
    disconnected disconnecting glitches malfunctioned hangs ripped tore shrank snapped rusted reeked
""")
DOING_WELL = word_set("well perfectly nicely wonderfully flawlessly smoothly beautifully")
DOING_BADLY = word_set("poorly badly horribly terribly")
_NO_ADJECTIVES = (
    LIKING | HATING | TROUBLES | FAILING | DOING_WELL | DOING_BADLY | {"super", "disappointment"}
)

FEELINGS = word_set(
    "happy pleased satisfied impressed disappointed unhappy dissatisfied frustrated"
)
"""These describe the reviewer, and their object follows: "happy with the screen"."""

LUKEWARM = word_set("ok okay fine fair adequate acceptable satisfactory")

TELLING_PRAISE = word_set("""
    accurate affordable attentive attractive authentic beautiful breathable bright charming cheerful
    clean clear comfortable comfy compact competitive convenient cosy courteous cozy crisp cute
    delicious dependable durable easy efficient elegant engaging entertaining fast flavorful
    flavourful flexible fresh friendly fun funny gorgeous handy helpful hilarious immaculate
    inexpensive informative intuitive juicy knowledgeable laid-back lightweight peaceful polite
    portable powerful professional prompt quick quiet relaxed relaxing reliable responsive rewarding
    roomy safe simple sleek smooth spacious speedy spotless stable straightforward sturdy stylish
    supportive tasty tender tidy user-friendly versatile welcoming well-built well-made well-written
    yummy accommodating caring worth_the_money
""")
TELLING_BLAME = word_set("""
    awkward bland blurry boring broken buggy bulky chaotic clumsy clunky cluttered complicated
    confusing costly cramped crowded cumbersome damaged dated defective difficult dim dingy dirty
    dishonest disorganized disrespectful dull dusty exhausting expensive faulty filthy flimsy
    fragile glitchy grainy greasy hard inaccurate inattentive incompetent inconsistent inconvenient
    itchy laggy misleading moldy mouldy muffled musty noisy outdated overcooked overpriced
    overworked predictable pricey pricy repetitive rude shabby slippery sloppy slow sluggish smelly
    soggy stale stained stressful tasteless tedious tinny toxic ugly uncomfortable undercooked
    underpaid underpowered understaffed unfair unfriendly unhelpful unintuitive unorganized
    unprofessional unreadable unreliable unresponsive unsafe unstable unusable waste_of_money
""")
VAGUE_ALONE = word_set("""
    hard difficult easy clear funny safe quick sucks suck sucked stinks stank stunk could_be_better
    breaks ripped
""")
TELLING = (TELLING_PRAISE | TELLING_BLAME) - VAGUE_ALONE
"""These name a property with no noun: "it is overpriced"."""

EASE = word_set("easy easier simple quick hard harder difficult impossible slow comfortable fun")
EMPTY_VERBS = word_set("say see know go make believe tell come take be have do")

GOOD = (
    (PRAISE - _NO_ADJECTIVES)
    | TELLING_PRAISE
    | FEELINGS & PRAISE
    | word_set("""
    ample astounding brighter clearer consistent delightful easier effective enjoyable excelent
    exciting exquisite faster fastest easiest flawless free generous gracious handsome healthy
    honest impeccable innovative interesting magnificent nicer pleasant plentiful polished precise
    reasonable remarkable respectful robust seamless secure sharp sharper smart smoother solid
    spectacular steady strong stunning thorough thoughtful top-notch understanding useful valuable
    vibrant vivid
""")
)
BAD = (
    (BLAME - _NO_ADJECTIVES)
    | TELLING_BLAME
    | FEELINGS - PRAISE
    | word_set("""
    aggressive appalling arrogant cheesy choppy clueless cracked crummy dangerous dead disgusting
    dismal distorted excessive fake finicky flaky flawed fuzzy gross harder harsh hectic horrendous
    hostile impossible incomplete incorrect insufficient irritating lackluster lazy limited messy
    miserable nasty non-existent nonexistent obsolete outrageous overrated overwhelming painful
    pointless rough rusty scratchy shoddy sketchy slower spotty sticky stiff tired unclear
    underwhelming unnecessary unpleasant unrealistic unreasonable weak worn worthless wrong
""")
)

MUCH = word_set("high higher long longer big bigger large larger huge wide heavy")
LITTLE = word_set("low lower short shorter small smaller tiny narrow minimal cheap cheaper")
BURDENS = word_set("""
    price prices pricing cost costs fee fees rate rates bill charge charges wait waits waiting line
    lines queue queues delay delays turnover stress pressure noise hours shifts workload
    expectations curve lag latency commute consumption maintenance weight bugs ads glitches errors
    crashes hassle defects smell odor drama micromanagement
""")
GOODS = word_set("""
    quality pay wage wages salary raise raises bonus discount morale life battery speed range
    resolution volume sound screen display keys buttons memory storage capacity selection variety
    choice menu portion portions room rooms bathroom bed space trunk mileage breaks staff
""")
"""Much of a burden is bad, and much of a good is good: "long wait", "long battery life"."""

DENYING = word_set("""
    not n't never cannot hardly barely less cant wont isnt arent wasnt werent dont doesnt didnt
    hasnt havent couldnt
""")
LACKING = word_set("no lack lacks lacking lacked missing")
LINKING = word_set("""
    is are was were be been being am 's 're 'm seems seem seemed looks looked feels felt sounds
    sounded tastes tasted smells smelled gets get got became become becomes remains stays
""")
WORKING = word_set("works worked runs ran performs performed handles drives rides fits")
HELPING = word_set("""
    has have had does do did can ca will wo 've 'll keeps kept started tends always often also still
    just all both now sometimes usually already even here itself themselves
""")
DEGREES = word_set("""
    very really so quite pretty extremely super incredibly rather fairly somewhat bit little way
    much absolutely totally truly simply most more kind kinda as far overall actually definitely
""")
DETERMINERS = word_set("a an the this that these those my our their its his her your some any")
SUPPOSING = word_set("""
    if unless whether would 'd should could might may wish hope hoping hoped want wanted wants need
    needs needed expect expected expecting looking supposed promised claim claims sure thought
""")
"""What follows these in a clause is not said to be so."""

POINTING = word_set("""
    first second third last next new current previous former other different whole entire main upper
    many few certain several various actual original available regular typical usual local general
    personal
""")
"""Adjectives that pick a thing out, and pass no judgement on it."""

IDIOMS = word_set("""
    hard_drive hard_work hard_worker hard_workers smart_phone smart_phones fast_food bright_sunlight
    bright_sun fastest_route free_time dead_end too_bad too_late no_brainer no_clue no_comparison
    no_question no_worries no_regrets no_joke no_surprise no_surprises best_buy good_morning
    good_night good_faith
""")

NO_THINGS = word_set("""
    thing things time times way ways day days week weeks month months year years hour minute minutes
    one ones lot lots bit part point reason reasons idea luck news example fact matter something
    anything everything nothing someone anyone everyone everybody others rest stuff kind sort type
    amount number couple bunch side end doubt wonder need longer big deal review reviews pros cons
    pro con thanks thank etc i im ive today tonight overall plus yes wow bet half while friend
    friends wife husband mine let
""")
