"""What English words are."""

from core.text.lang.en.tagging import tag


def is_noun(word: str) -> bool:
    return tag([word.lower()])[0].startswith("NN")
