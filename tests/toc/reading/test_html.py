from core import toc
from tests.toc.documents import PROSE, outline, read

SECTIONS = f"<h2>Source</h2><p>{PROSE}</p><h2>Mouth</h2><p>{PROSE}</p>"


def test_only_the_content_is_read():
    page = f"""<title>Rivers | Site</title><style>p {{}}</style>
        <header><h2>Site</h2></header><nav><h3>Menu</h3></nav>
        <div class="sidebar"><h3>Ads</h3></div>
        <h1>Rivers<a class="headerlink" href="#r">¶</a></h1>
        <ul><li><a href="#a">Source</a><li><a href="#b">Mouth</a><li><a href="#c">End</a></ul>
        {SECTIONS}<script>run()</script><p hidden>secret</p><footer><h2>Legal</h2></footer>"""
    document = read(page, ".html")
    assert (document.title, outline(document)) == ("Rivers", ["Source", "Mouth"])
    assert document.full_text() == f"{PROSE}\n\n{PROSE}"


def test_the_main_element_wins():
    document = read(f"<div><h2>Other</h2><p>{PROSE}</p></div><main>{SECTIONS}</main>", ".html")
    assert outline(document) == ["Source", "Mouth"]


def test_a_title_page_and_notes_are_no_sections():
    page = f"""<title>Rivers</title><h1>Rivers</h1><h3 class="author">A. Writer</h3>
        <h1>One</h1><div class="note"><h3>Note</h3><p>Mind.</p></div><h1>Two</h1><p>{PROSE}</p>"""
    document = read(page, ".html")
    assert (document.text, outline(document)) == ("A. Writer", ["One", "Two"])
    assert document.children[0].text == "Note\n\nMind."


def test_a_page_that_is_one_note_keeps_its_sections():
    assert outline(read(f'<div class="note">{SECTIONS}</div>', ".html")) == ["Source", "Mouth"]


def test_a_section_may_be_about_navigation():
    page = f'{SECTIONS}<section id="navigation"><h2>Navigation</h2><p>By the stars.</p></section>'
    assert read(page, ".html").children[-1].text == "By the stars."


def test_words_are_joined_and_parted_as_a_browser_does():
    page = "<p>un<b>broken</b> &amp; one<br>two<table><tr><td>a<td>b</table><pre>if x:\n  y</pre>"
    assert read(page, ".html").text == "unbroken & one two\n\na b\n\n    if x:\n      y"


def test_the_declared_encoding_is_used_unless_the_bytes_belie_it():
    page = '<meta charset="iso-8859-2"><p>Żółta łódź</p>'
    for codec in ("iso-8859-2", "utf-8"):
        assert toc.read(page.encode(codec), name="a.html").text == "Żółta łódź"
