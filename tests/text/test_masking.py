import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.text.masking import MASK, masked

PRIVATE = [
    "jo.o'neil+shop@mail.example.co.uk",
    "JOSÉ_9@correo.example",
    "jo [at] example [dot] org",
    "jo99 @ gmail.com",
    "(415) 555-0134",
    "555-123-4567",
    "415.555.0134",
    "1.800.555.0199",
    "1-800-555-2000",
    "+1 415 555 0134",
    "+44 (0)20 7946 0958",
    "+447700900123",
    "0044 7700 900123",
    "07700 900123",
    "+91-98765-43210",
    "9876543210",
    "030/23125123",
    "06.39.98.12.34",
    "+33 6 39 98 12 34",
    "612 34 56 78",
    "(11) 91234-5678",
    "8 (912) 345-67-89",
    "+45 20 12 34 56",
    "０９０－１２３４－５６７８",
]


@pytest.mark.parametrize("private", PRIVATE)
@pytest.mark.parametrize(
    "around", ["{}", "No refund. I am {}, thanks", "On 2024-01-15 {}.", "请联系{}谢谢"]
)
def test_addresses_and_numbers_are_masked_and_nothing_else(private, around):
    assert masked(around.format(private)) == around.format(MASK * len(private))


def test_a_short_number_is_masked_where_it_is_called_one():
    assert masked("Call me on 555-0134. Error 555-0134") == f"Call me on {MASK * 8}. Error 555-0134"


@pytest.mark.parametrize("between", [" ", " / ", "/", ", "])
def test_two_numbers_side_by_side(between):
    assert not any(map(str.isdigit, masked(f"9876543210{between}9123456780")))


@pytest.mark.parametrize(
    "text",
    [
        "Since 4.554.10001 and 10.0.19045.3803 it crashes, at 192.168.1.100 too",
        "We stayed 01.02.2023 - 05.02.2023, 12/05/23 - 12/09/23 and 2024-01-15 10:30:00",
        "In 2019-2020 and 2021 2022 2023 they paid 15000-20000, not $1250000.50",
        "1000000000 stars, 1.000.000.000 times, 120,000,000 miles",
        "Dinner @ 7.30, 2@5.99, thanks @support. 1920x1080, open 9.00-17.00",
    ],
)
def test_other_numbers_stay(text):
    assert masked(text) == text


@given(st.lists(st.sampled_from([*PRIVATE, *"0 17.-(+@é\n"]), max_size=8).map("".join))
def test_every_offset_holds(text):
    assert all(new in (old, MASK) for old, new in zip(text, masked(text), strict=True))
