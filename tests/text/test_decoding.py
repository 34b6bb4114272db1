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
        (WESTERN, "mac_roman"),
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


def test_files_that_were_joined_or_garbled_are_mended():
    assert decode("café\r\n".encode() + "naïve\r".encode("cp1252"), "f")[0] == "café\nnaïve\n"
    garbled = "crème brûlée".encode().decode("cp1252").encode()
    assert decode(garbled, "f")[0] == "crème brûlée"


def test_a_named_encoding_is_obeyed_and_checked():
    assert decode("řeč".encode("cp1250"), "f", "cp1250") == ("řeč", [])
    with pytest.raises(InputError, match="f is not utf-8 text"):
        decode(b"caf\xe9", "f", "utf-8")
    with pytest.raises(InputError, match="no known encoding"):
        decode(b"text", "f", "hex")


@pytest.mark.parametrize("content", [b"\x89PNG\r\n", bytes(range(32)) * 4])
def test_a_file_that_is_not_text_is_refused(content):
    with pytest.raises(InputError, match=r"f is (an image|a binary file)"):
        decode(content, "f")
