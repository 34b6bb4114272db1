from core.text.lang.en.tagging import tag

__all__ = ["tag"]
