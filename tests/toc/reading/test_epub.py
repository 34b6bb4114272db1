import pytest

from core import InputError, toc
from tests.toc.documents import outline, zipped

NAV = """<nav epub:type="toc"><ol><li><a href="cover.xhtml">Cover</a></li>
    <li><a href="z%201.xhtml">Rain</a><ol><li><a href="z%201.xhtml#g">Gauges</a></li></ol></li>
    <li><a href="a.xhtml">Chapter 2</a></li></ol></nav>"""
POINT = '<navPoint><navLabel><text>{}</text></navLabel><content src="{}"/>{}</navPoint>'
NCX = "<ncx><navMap>{}{}</navMap></ncx>".format(
    POINT.format("Rain", "z%201.xhtml", POINT.format("Gauges", "z%201.xhtml#g", "")),
    POINT.format("Chapter 2", "a.xhtml", ""),
)
PAGES = {
    "cover.xhtml": "<p>A book.</p>",
    "z 1.xhtml": '<h1>Rain</h1><p>It fell.</p><p id="g"><b>Gauges</b></p><p>They fill.</p>',
    "a.xhtml": "<h1>Flood</h1><p>It rose.</p><h2>Levees</h2><p>They held.</p>",
}


def epub(listing="", members=None, pages=PAGES):
    items = "".join(
        f'<item id="p{n}" href="{name.replace(" ", "%20")}" media-type="application/xhtml+xml"/>'
        for n, name in enumerate(PAGES)
    )
    spine = "".join(f'<itemref idref="p{n}"/>' for n in range(len(PAGES)))
    return zipped(
        {
            "META-INF/container.xml": '<container><rootfile full-path="b/p.opf"/></container>',
            "b/p.opf": f"<package><metadata><title>Rivers</title></metadata>"
            f"<manifest>{items}{listing}</manifest><spine>{spine}</spine></package>",
            **{f"b/{n}": f"<html><head><title/></head><body>{p}</body>" for n, p in pages.items()},
            **(members or {}),
        }
    )


@pytest.mark.parametrize(
    "content",
    [
        epub('<item href="nav.xhtml" properties="nav"/>', {"b/nav.xhtml": NAV}),
        epub('<item href="t.ncx" media-type="application/x-dtbncx+xml"/>', {"b/t.ncx": NCX}),
    ],
    ids=["nav", "ncx"],
)
def test_the_books_own_contents_come_first_in_spine_order(content):
    document = toc.read(content)
    assert document.title == "Rivers"
    assert outline(document) == ["Rain", ">Gauges", "Chapter 2. Flood", ">Levees"]
    assert document.full_text() == "A book.\n\nIt fell.\n\nThey fill.\n\nIt rose.\n\nThey held."


def test_headings_serve_where_there_is_no_list():
    assert outline(toc.read(epub())) == ["Rain", "Flood", ">Levees"]


def test_a_missing_part_is_reported():
    document = toc.read(epub(pages={name: PAGES[name] for name in list(PAGES)[1:]}), name="a.epub")
    assert document.warnings == ("a.epub lacks its part b/cover.xhtml.",)


def test_drm_is_refused_and_an_encrypted_font_is_not():
    def protecting(member):
        record = f'<encryption><CipherReference URI="{member}"/></encryption>'
        return epub(members={"META-INF/encryption.xml": record})

    assert outline(toc.read(protecting("b/font.otf")))[0] == "Rain"
    with pytest.raises(InputError, match="DRM"):
        toc.read(protecting("b/a.xhtml"))


@pytest.mark.parametrize(
    "marked",
    [
        'It rose<span epub:type="pagebreak">12</span> in the night.',
        'It rose<a epub:type="z pagebreak" title="12"/> in the night.',
        'It rose<span class="pagebreak">[xii]</span> in the night.',
        '<span role="doc-pagebreak">It rose in the night.</span>',
    ],
)
def test_a_page_number_is_no_text(marked):
    document = toc.read(epub(pages=PAGES | {"a.xhtml": f"<h1>Flood</h1><p>{marked}</p>"}))
    assert document.children[-1].text == "It rose in the night."


def test_a_label_or_a_heading_may_be_a_picture():
    nav = NAV.replace(">Gauges<", '><img src="g.png" alt="Dials"/><')
    pages = PAGES | {"a.xhtml": '<h1><img alt="Flood"/></h1><p>It rose.</p>'}
    content = epub('<item href="nav.xhtml" properties="nav"/>', {"b/nav.xhtml": nav}, pages)
    assert outline(toc.read(content)) == ["Rain", ">Dials", "Chapter 2. Flood"]


def test_a_heading_that_the_list_words_differently_stays_as_text():
    nav = NAV.replace("Chapter 2", "High water")
    document = toc.read(epub('<item href="nav.xhtml" properties="nav"/>', {"b/nav.xhtml": nav}))
    assert (document.children[1].title, document.children[1].text) == (
        "High water",
        "Flood\n\nIt rose.",
    )
