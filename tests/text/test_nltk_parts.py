import subprocess
import sys

PROGRAM = """
import sys
from core.text.lang.en.tagging import tag
from core.text.sentences import sentence_spans
from core.text.tokens import stem

assert (stem("bees"), tag(["bees"]), len(sentence_spans("One. Two."))) == ("bee", ["NNS"], 2)
assert not {"sklearn", "scipy.stats", "pandas"} & set(sys.modules)
assert not [name for name in sys.modules if name.startswith(("nltk", "textblob"))]
assert stem("hives") == "hive"
import scipy.special
"""


def test_nltk_loads_without_its_heavy_options_and_leaves_no_partial_copy_behind():
    subprocess.run([sys.executable, "-c", PROGRAM], check=True)
