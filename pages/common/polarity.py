"""Pros and cons in Markdown, told apart by a sign as well as a colour."""

_BADGES = {"+": ":blue-badge[\\+ pro]", "-": ":orange-badge[− con]"}
_SIGNS = {"+": ":blue[**\\+**]", "-": ":orange[**−**]"}


def polarity_badge(polarity: object) -> str:
    return _BADGES.get(str(polarity), "")


def polarity_sign(polarity: object) -> str:
    return _SIGNS.get(str(polarity), "")
