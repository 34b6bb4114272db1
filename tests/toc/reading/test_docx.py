import io

import docx
from docx.enum.style import WD_STYLE_TYPE
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from docx.shared import Pt

from core import toc
from tests.toc.documents import PROSE, outline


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
