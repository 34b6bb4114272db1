import subprocess
import sys
from pathlib import Path

SCRIPT = """
import sys
from core.text import english, languages, preloading, tokens

preloading.preload(detects_language=True)
print(tokens.stem("crashes"), tokens.sentence_spans("It is. Dr. No came."), english.tag(["cats"]))
print(languages.language_of("Das Zimmer war leider sehr laut und nicht sauber.").code)
print([name for name in ("scipy.stats", "sklearn") if name in sys.modules])
from scipy.stats import hypergeom
"""


def test_nltk_works_without_its_optional_libraries_and_they_can_still_be_imported():
    command, root = [sys.executable, "-c", SCRIPT], Path(__file__).parents[2]
    done = subprocess.run(command, cwd=root, capture_output=True, text=True, check=True)
    assert done.stdout.splitlines() == ["crash [(0, 6), (7, 19)] ['NNS']", "de", "[]"]
