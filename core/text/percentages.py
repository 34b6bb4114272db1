"""Shares in words."""


def percent(share: float) -> str:
    """Rounded so that a rare thing never reads as 0%, nor a common one as 100%."""
    if 0 < share < 0.001:
        return "<0.1%"
    if 0.999 < share < 1:
        return ">99.9%"
    return f"{share:.1%}" if 0 < share < 0.0995 or 0.99 < share < 1 else f"{share:.0%}"
