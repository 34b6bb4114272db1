from core.text.lang.en.stopwords import STOP_WORDS

__all__ = ["STOP_WORDS"]
