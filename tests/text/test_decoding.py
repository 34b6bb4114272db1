import pytest
from hypothesis import given
from hypothesis import strategies as st

from core import InputError
from core.text.decoding import decode

WESTERN = "The café’s crème brûlée wasn’t naïve, and cost £9."


@given(
    st.text(st.characters(categories=["L", "N", "Zs"]).filter(lambda c: not "\xc0" <= c <= "\xff")),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "utf-32"]),
)
def test_unicode_comes_back_whole_and_with_no_warning(text, codec):
    assert decode(f"a {text}".encode(codec), "f") == (f"a {text}", [])


@pytest.mark.parametrize(
    ("text", "codec"),
    [
        (WESTERN, "cp1252"),
        ("é", "cp1252"),
        ("Größe und Qualität überzeugen, señor. Ótimo, não há opção.", "cp1252"),
        (WESTERN, "mac-roman"),
        ("Bardzo dobra jakość, miła obsługa i łatwość użycia.", "cp1250"),
        ("Очень хороший телефон, батарея держит долго, экран яркий.\n" * 3, "cp1251"),
        ("この電話はとても使いやすく、電池も長持ちします。\n" * 3, "cp932"),
    ],
)
def test_an_older_encoding_is_guessed_aloud(text, codec):
    found, [warning] = decode(text.encode(codec), "f")
    assert found == text
    assert f"read as {codec}" in warning
    assert "(encoding=...)" in warning


def test_text_that_was_garbled_before_is_mended_aloud():
    garbled = "crème brûlée".encode().decode("cp1252").encode()
    text, [warning] = decode(garbled + "\r\n\ufeffnaïve\r".encode(), "f")
    assert text == "crème brûlée\nnaïve\n"
    assert "repaired" in warning


def test_a_file_in_two_encodings_is_never_read_in_silence():
    joined = WESTERN.encode() * 30 + WESTERN.encode("cp1252")
    assert "is not UTF-8" in decode(joined, "f")[1][0]


def test_an_accent_far_into_a_file_still_counts():
    text = "Plain words only.\n" * 20_000 + WESTERN
    assert decode(text.encode("cp1252"), "f")[0].endswith(WESTERN)


def test_a_terminals_colours_do_not_make_a_file_binary():
    assert decode("\x1b[31mcafé\x1b[0m".encode(), "f") == ("\x1b[31mcafé\x1b[0m", [])


def test_a_named_encoding_is_obeyed_and_checked():
    assert decode("řeč".encode("cp1250"), "f", "cp1250") == ("řeč", [])
    with pytest.raises(InputError, match=r"f is not utf-8 text at 'caf.s'"):
        decode(b"caf\xe9s", "f", "utf-8")
    with pytest.raises(InputError, match="no known encoding"):
        decode(b"text", "f", "hex")


@pytest.mark.parametrize(
    ("content", "message"),
    [(b"\x89PNG\r\n\x1a\n", "not text, but image/png"), (bytes(range(256)), "not utf-8 text")],
    ids=["picture", "unknown"],
)
def test_a_file_that_is_not_text_is_refused(content, message):
    with pytest.raises(InputError, match=message):
        decode(content, "f")
