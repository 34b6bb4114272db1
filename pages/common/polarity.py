"""Pros and cons in Markdown, told apart by a sign as well as a colour."""

_BADGES = {"+": ":blue-badge[\\+ pro]", "-": ":orange-badge[− con]"}


def polarity_badge(polarity: object) -> str:
    return _BADGES.get(str(polarity), "")
