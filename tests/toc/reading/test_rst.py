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
