import json

import pytest

from core import InputError
from tests.toc.documents import PROSE, outline, read


def test_a_lone_top_heading_is_the_title():
    document = read("# Rivers\n\nOpening.\n\n## Source\n\nHigh up.\n\n## Mouth\n\nLow down.", ".md")
    assert (document.title, document.text) == ("Rivers", "Opening.")
    assert [(n.title, n.text) for n in document.children] == [
        ("Source", "High up."),
        ("Mouth", "Low down."),
    ]


def test_skipped_levels_leave_no_gaps():
    text = "### Early\n\na\n\n# One\n\nb\n\n#### Deep\n\nc\n\n## Near\n\nd\n\n# Two\n\ne"
    assert outline(read(text, ".md")) == ["Early", "One", ">Deep", ">Near", "Two"]


def test_front_matter_code_and_quotes_hold_no_sections():
    text = (
        "---\ntitle: 'Field notes'\nauthor: me\n---\n\nOne\n===\n\n```sh\n# a comment\n```\n\n"
        "    # indented\n\n> # Quoted\n\n<!--\n# Hidden\n-->\n\n#\xa0Two {#second}\n\nText."
    )
    document = read(text, ".md")
    assert (document.title, outline(document)) == ("Field notes", ["One", "Two"])
    assert document.children[0].text == "    # a comment\n\n    # indented\n\nQuoted"


def test_markup_goes_and_its_words_stay():
    text = "A *bold* [link](http://x.test) to `Vec<T>` and Box<Item>. ![a](b.png)\n\n"
    text += "|a|b|\n|-|-|\n|1|2|"
    assert read(text, ".md").text == "A bold link to Vec<T> and Box<Item>.\n\na b\n\n1 2"


@pytest.mark.parametrize("heading", ["## Contents", "## Table of Contents", "**Contents**"])
def test_the_printed_contents_are_left_out(heading):
    text = f"# Book\n\n{heading}\n\n- [One](#one)\n- [Two](#two)\n\n## One\n\nA.\n\n## Two\n\nB."
    document = read(text, ".md")
    assert outline(document) == ["One", "Two"]
    assert document.full_text() == "A.\n\nB."


def test_a_section_about_contents_is_a_section():
    text = f"# Kit\n\n## Contents\n\n{PROSE}\n\n## Assembly\n\n{PROSE}"
    assert outline(read(text, ".md")) == ["Contents", "Assembly"]


def test_numbers_nest_what_the_levels_do_not():
    text = "# 1 A\n\nx\n\n## 1.1 B\n\nx\n\n## 1.1.1 C\n\nx\n\n## 1.2 D\n\nx\n\n# 2 E\n\nx"
    assert outline(read(text, ".md")) == ["1 A", ">1.1 B", ">>1.1.1 C", ">1.2 D", "2 E"]


def test_without_headings_every_line_is_text():
    document = read("# Book\n\nA.\n\n## One\n\nB.", ".md", headings=False)
    assert (document.text, document.children) == ("Book\n\nA.\n\nOne\n\nB.", ())


@pytest.mark.parametrize(
    "formula",
    [
        "$$\nh\n=\nf w\n$$",
        "So we have\n$$\nh\n-\n\nw\n$$ and no more.",
        "So we have $$\nh\n=\nw $$",
        "\\[\nh\n=\nw\n\\]",
        "\\begin{align*}\nh\n=\nw\n\\end{align*}",
        "```sh\necho $$\n```\n\n$$ h $$",
        "$$ opens nothing",
    ],
)
def test_display_maths_is_no_heading_and_hides_none(formula):
    document = read(f"## One\n\n{formula}\n\n## Two\n\n$$\nx\n=\ny\n$$", ".md")
    assert outline(document) == ["One", "Two"]
    assert document.children[1].text == "    $$\n    x\n    =\n    y\n    $$"


@pytest.mark.parametrize(
    "ending", [" {/* #a */}", " {/*a*/}", " \\{#a}", " {#a .b}", " [#a]", "[[a]]", " <Badge new />"]
)
def test_mdx_headings_lose_their_ids(ending):
    text = f"import Tabs from '@theme/Tabs';\n\n## One{ending}\n\nA. {{/* note */}}\n\n## Two\n\nB."
    document = read(text, ".mdx")
    assert (outline(document), document.full_text()) == (["One", "Two"], "A.\n\nB.")


@pytest.mark.parametrize("marker", ["  ", "> "])
def test_nesting_of_any_depth_loses_nothing(marker):
    items = "".join(f"{marker * depth}- item{depth}\n" for depth in range(300))
    document = read(f"## One\n\n{items}\n## Two\n\nEnd.", ".md")
    assert document.full_text().split() == [*(f"item{depth}" for depth in range(300)), "End."]


def test_a_footnote_is_text_and_its_mark_is_not():
    assert read("It rose.[^1]\n\n[^1]: Twice.", ".md").text == "It rose.\n\nTwice."


@pytest.mark.parametrize(
    "callout",
    [
        '::: {.callout-tip collapse="true"}\n## Wear boots\nIt is wet.\n:::',
        '::: {.callout-tip title="Wear boots"}\nIt is wet.\n:::',
        ":::: panel-tabset\n## Wear boots\n\n::: {#exm-wet}\n### It is wet.\n:::\n::::",
        ":::tip[Wear boots]\n\nIt is wet.\n\n:::",
        ":::{admonition} Wear boots\n:class: tip\n# It is wet.\n:::",
        "(boots)=\n```{note}\n## Wear boots\nIt is wet.\n```",
    ],
)
def test_a_callout_is_text_of_its_section(callout):
    document = read(f"## Rain\n\nBefore.\n\n{callout}\nAfter.\n\n## Silt\n\nb", ".qmd")
    assert outline(document) == ["Rain", "Silt"]
    assert document.children[0].text == "Before.\n\nWear boots\n\nIt is wet.\n\nAfter."


@pytest.mark.parametrize(
    "text",
    [
        '::: {.content-visible when-format="html"}\n## Rain\n\na\n:::\n\n## Silt\n\nb',
        "::: rivers.api\n\n## Rain\n\n::: tip\na\n:::\n\n## Silt\n\nb",
        "## Rain\n\n```\n::: tip\n{% highlight r %}\n```\n\n## Silt\n\n```\n:::\n```",
    ],
    ids=["wrapper", "never closed", "in code"],
)
def test_other_colons_hide_no_section(text):
    assert outline(read(text, ".md")) == ["Rain", "Silt"]


@pytest.mark.parametrize(
    ("start", "end"),
    [
        ("{% highlight r linenos %}\n{% raw %}", "{% endraw %}\n{% endhighlight %}"),
        ('{{< highlight r "linenos=table" >}}', "{{< / highlight >}}"),
        ("{% codeblock lang:r %}", "{% endcodeblock %}"),
    ],
)
def test_code_between_tags_is_code(start, end):
    document = read(f"## Rain\n\n{start}\n# add\nx <- 1\n{end}\n\n## Silt\n\nb", ".md")
    assert outline(document) == ["Rain", "Silt"]
    assert document.children[0].text == "    # add\n    x <- 1"


def test_a_notebook_is_its_cells():
    cells = [
        ("raw", "---\ntitle: Rivers\n---"),
        ("markdown", ["## Rain\n", "It falls."]),
        ("code", ["# add\n", "x = 1"]),
        ("markdown", "## Silt"),
    ]
    text = json.dumps({"cells": [{"cell_type": kind, "source": lines} for kind, lines in cells]})
    document = read(text, ".ipynb")
    assert (document.title, outline(document)) == ("Rivers", ["Rain", "Silt"])
    assert document.children[0].text == "It falls.\n\n    # add\n    x = 1"
    with pytest.raises(InputError, match="damaged"):
        read(text[:-5], ".ipynb")
