import io

import docx
from docx.enum.style import WD_STYLE_TYPE
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from docx.shared import Pt

from core import toc
from tests.toc.documents import PROSE, outline, zipped


def reread(word):
    packed = io.BytesIO()
    word.save(packed)
    return toc.read(packed.getvalue(), name="a.docx")


def test_styles_give_the_title_and_the_headings():
    word = docx.Document()
    word.styles.add_style("toc 1", WD_STYLE_TYPE.PARAGRAPH)
    word.styles.add_style("Annex", WD_STYLE_TYPE.PARAGRAPH).base_style = word.styles["Heading 1"]
    word.add_heading("Rivers", 0)
    word.add_paragraph("Rain\t1", "toc 1")
    word.add_heading("Rain", 1)
    word.add_heading("", 2)
    word.add_heading("Gauges", 3)
    word.add_table(1, 1).cell(0, 0).text = "In a cell."
    word.add_paragraph("Maps", "Annex")
    document = reread(word)
    assert (document.title, outline(document)) == ("Rivers", ["Rain", ">Gauges", "Maps"])
    assert document.full_text() == "Rivers\n\nIn a cell."


def test_tracked_changes_read_as_accepted():
    word = docx.Document()
    paragraph = word.add_paragraph("It is ")
    for change in (
        "<w:del {}><w:r><w:delText>dry</w:delText></w:r></w:del>",
        "<w:ins {}><w:r><w:t>wet</w:t></w:r></w:ins>",
    ):
        paragraph._p.append(parse_xml(change.format(nsdecls("w"))))
    assert reread(word).text == "It is wet"


def test_type_serves_where_no_styles_are_used():
    word = docx.Document()
    for title, size in [("Rain", 16), ("Gauges", 11), ("Flood", 16), ("Levees", 11)]:
        run = word.add_paragraph().add_run(title)
        run.bold, run.font.size = True, Pt(size)
        word.add_paragraph(PROSE)
    assert outline(reread(word)) == ["Rain", ">Gauges", "Flood", ">Levees"]


def with_xml(word, *paragraphs):
    for paragraph in paragraphs:
        word.element.body.insert(-1, parse_xml(f"<w:p {nsdecls('w')}>{paragraph}</w:p>"))
    return word


def run(text):
    return f'<w:r><w:t xml:space="preserve">{text}</w:t></w:r>'


def test_text_that_a_style_hides_is_left_out():
    word = docx.Document()
    word.styles.add_style("Key", WD_STYLE_TYPE.PARAGRAPH).font.hidden = True
    word.styles.add_style("Answer", WD_STYLE_TYPE.PARAGRAPH).base_style = word.styles["Key"]
    word.styles.add_style("Aside", WD_STYLE_TYPE.CHARACTER).font.hidden = True
    word.add_paragraph("Asked.").add_run(" Hint.", "Aside")
    word.add_paragraph("Hidden. ", "Answer").add_run("Shown.").font.hidden = False
    assert reread(word).text == "Asked.\n\nShown."


def test_deleted_boxes_and_paragraph_marks():
    box = "<w:r><w:pict><w:txbxContent><w:p>{}</w:p></w:txbxContent></w:pict></w:r>"
    word = with_xml(
        docx.Document(),
        f'<w:pPr><w:pStyle w:val="Heading1"/><w:rPr><w:del/></w:rPr></w:pPr>{run("One sen")}',
        f"{run('tence.')}<w:del>{box.format(run('Gone.'))}</w:del>{box.format(run('Boxed.'))}",
    )
    document = reread(word)
    assert (document.title, document.text) == ("", "One sentence.\n\nBoxed.")


def test_ruby_gives_its_word_and_not_the_reading():
    ruby = f"<w:ruby><w:rt>{run('かわ')}</w:rt><w:rubyBase>{run('川')}</w:rubyBase></w:ruby>"
    assert (
        reread(with_xml(docx.Document(), f"{run('大')}<w:r>{ruby}</w:r>{run('だ')}")).text
        == "大川だ"
    )


def test_a_footnote_follows_its_paragraph():
    cited = f'<w:p>{run("It rose.")}<w:r><w:footnoteReference w:id="2"/></w:r></w:p>'
    note = f'<w:footnote w:id="2"><w:p>{run("Twice.")}</w:p></w:footnote>'
    parts = {
        "_rels/.rels": '<r><r Type="x/officeDocument" Target="word/document.xml"/></r>',
        "word/document.xml": f"<w:body {nsdecls('w')}>{cited}<w:p>{run('End.')}</w:p></w:body>",
        "word/footnotes.xml": f"<w:footnotes {nsdecls('w')}>{note}</w:footnotes>",
    }
    assert toc.read(zipped(parts)).text == "It rose.\n\nTwice.\n\nEnd."
