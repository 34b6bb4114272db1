"""Hiding the e-mail addresses and phone numbers that people write into their texts."""

import re
from collections.abc import Iterator
from functools import lru_cache

MASK = "█"  # no letter, so that it becomes no word, and no mark that ends a clause

_FEWEST_DIGITS = 7
_FEWEST_DIGITS_ALONE = 9  # fewer are as likely a range or an amount, unless called a phone number
_CUE_LENGTH = 40  # characters
# An author's country is unknown. America's plan tells a number from the digits beside it, and
# Germany's has national numbers of every length.
_REGIONS = ("US", "DE")
_ASCII_GAPS = b" .-()/"  # that may stand between the digits of a number
_DIGIT_OR_NOT = bytes(b"x0"[chr(code).isdecimal()] for code in range(256))

_LETTERS = "A-Za-zÀ-ÖØ-öø-ɏЀ-ӿ"  # not \w, which in Chinese would take the whole sentence
_NAME = rf"[{_LETTERS}\d_%+-]"
_EMAIL = re.compile(
    rf"(?<!{_NAME}){_NAME}{{1,64}}+(?:[.'’]{_NAME}{{1,64}}+){{0,8}}+(?:"
    rf"(?:[@＠]| ?[\[(]at[\])] ?)(?:{_NAME}{{1,63}}+(?:\.| ?[\[(]dot[\])] ?)){{1,8}}"
    rf"[{_LETTERS}]{{2,}}"
    r"| ?[@＠] ?(?i:(?:gmail|yahoo|hotmail|outlook|icloud)(?: ?\. ?com)?(?![a-z])))"
)
_DIGITS = re.compile(rf"\d(?:[ \xa0.\-‐-―−－()（）/]{{0,3}}\d){{{_FEWEST_DIGITS - 1},}}+")
_YEAR = r"(?:19|20)\d\d"
_OTHER_NUMBER = re.compile(
    rf"""(?<![\d.+-])(?:
      {_YEAR}([-./])[01]?\d\1[0-3]?\d | [0-3]?\d([-./])[0-3]?\d\2{_YEAR}  # a date
    | [0-3]?\d/[0-3]?\d/\d\d
    | (?<!\d\ ){_YEAR}(?:[-–/ ]{{1,3}}{_YEAR})+
    | (?<!\d\ )[1-9]\d*00\ ?[-–/]\ ?[1-9]\d*00  # a range
    | [1-9]\d{{0,2}}(?:[. ]?000){{2,}} | (?<=[$€£₹¥])[1-9][\d.]*  # an amount
    | (?!1\.\d{{3}}\.\d{{3}}\.\d{{4}})(?:\d(?:\.\d+)+|(?:\d+\.){{1,3}}\d(?:\.\d+)*)  # a version
    )(?![.-]?\d)""",
    re.VERBOSE,
)
_CUE = re.compile(
    r"\b(?:call|ring|text|reach|contact|dial|t[eé]l\w*|tlf|ph|(?:cell)?phone|mob(?:ile?)?|cell|fax|"
    r"whatsapp|sms|n[uú]m[bm]?[eé]ro?|тел\w*)(?:\W+(?:me|us|back|no|is|at|on))*\W*$",
    re.IGNORECASE,
)


@lru_cache(maxsize=2048)  # a batch of reviews is cut, tested for its language and quoted
def masked(text: str) -> str:
    """`text` with a block for each of their characters, so that every offset still holds."""
    if "@" in text or "＠" in text or "[at]" in text or "(at)" in text:
        text = _EMAIL.sub(lambda address: MASK * len(address[0]), text)
    # Nearly all texts end here, and many times as fast as by the pattern.
    shapes = text.encode(errors="replace").translate(_DIGIT_OR_NOT, _ASCII_GAPS)
    if text.isascii() and b"0" * _FEWEST_DIGITS not in shapes:
        return text
    if not _DIGITS.search(text):
        return text
    characters = list(text)
    for start, end in _phone_numbers(text):
        characters[start:end] = MASK * (end - start)
    return "".join(characters)


def _phone_numbers(text: str) -> Iterator[tuple[int, int]]:
    rest = _OTHER_NUMBER.sub(lambda number: MASK * len(number[0]), text)
    for digits in _DIGITS.finditer(rest):
        first = max(digits.start() - 2, 0)  # with room for "(+"
        is_cued = _CUE.search(text, max(first - _CUE_LENGTH, 0), digits.start())
        for start, end, count in _possible_numbers(rest[first : digits.end()]):
            if count >= (_FEWEST_DIGITS if is_cued else _FEWEST_DIGITS_ALONE):
                yield first + start, first + end


@lru_cache(maxsize=4096)
def _possible_numbers(text: str) -> tuple[tuple[int, int, int], ...]:
    """The start, end and digits of each. A mistyped number is as private as a valid one."""
    from phonenumbers import Leniency, PhoneNumberMatcher

    return tuple(
        (found.start, found.end, sum(map(str.isdigit, found.raw_string)))
        for region in _REGIONS
        for found in PhoneNumberMatcher(text, region, Leniency.POSSIBLE)
    )
