import pytest

from tests.toc.documents import outline, read

TEXT = """\
======
Rivers
======

:Author: Me

.. contents::

Rain
====

Call :func:`~rain.fall` or :ref:`the gauge <gauge>`.

.. versionadded:: 2

   It got *wetter*.

.. code-block:: python
   :linenos:

   Title
   =====

.. a comment

Gauges
------

== ==
a  b
== ==

Flood
=====

It rose.
"""


def test_sections_and_the_text_of_sphinx_markup():
    document = read(TEXT, ".rst")
    assert (document.title, document.text) == ("Rivers", "")
    assert outline(document) == ["Rain", ">Gauges", "Flood"]
    rain = document.children[0]
    assert rain.text.startswith("Call rain.fall or the gauge.")
    assert rain.text.endswith("It got wetter.\n\n    Title\n    =====")
    assert rain.children[0].text == "a b"


@pytest.mark.parametrize(
    ("definition", "expected"),
    [
        (".. |Name| replace:: the *Kettle*", "the Kettle"),
        (".. |name| replace:: |b| two\n.. |b| replace:: one", "one two"),
        (".. |name| unicode:: U+00A9 .. a sign", "©"),
        (".. |name| image:: a.png\n   :alt: Logo", "Logo"),
        (".. |name| replace:: a |name|", "a name"),
        ("", "name"),
    ],
)
def test_substitutions(definition, expected):
    text = f"Use |name|\n==========\n\n.. unknown::\n\n   See |name|_.\n\n{definition}"
    document = read(text, ".rst")
    assert (document.title, document.text) == (f"Use {expected}", f"See {expected}.")


def test_substitutions_cannot_multiply_without_end():
    text = "".join(f".. |s{n}| replace:: {f'|s{n + 1}| ' * 9}\n" for n in range(30))
    assert 0 < len(read(f"{text}\n|s0|", ".rst").text) <= 2000


def test_a_very_long_paragraph_keeps_its_words_and_loses_its_markup():
    assert read("It *rose* again. " * 400 + "-a" * 900, ".rst").text == (
        "It rose again. " * 400 + "-a" * 900
    )
