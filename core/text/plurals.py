"""A number with its noun."""


def counted(count: int, noun: str) -> str:
    """For nouns whose plural only adds an s."""
    return f"{count:,} {noun}{'s' * (count != 1)}"
