from lxml import html

from core import samples, toc
from core.toc import Node


def test_each_link_leads_to_its_section():
    book = samples.book()
    page = html.fromstring(toc.export(book, "html"))
    targets = [page.get_element_by_id(link[1:]).text for link in page.xpath("//nav//a/@href")]
    assert targets == [node.title for path, node in book.walk() if path]
    assert "\n\n".join(page.xpath("//main/p/text()")) == book.full_text()


def test_users_text_stays_text_and_nothing_is_loaded():
    typed = '</title><script>x()</script><img src="a.png"> {{ 1 + 1 }} é'
    page = html.fromstring(toc.export(Node(typed, children=(Node(typed, typed),)), "html"))
    assert page.xpath("//script | //link | //*[@src]") == []
    assert page.xpath("//title/text() | //h2/text() | //p/text()") == [typed] * 3
