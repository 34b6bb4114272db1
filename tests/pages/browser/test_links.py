import pytest

from pages.common.navigation import PAGES


@pytest.mark.parametrize("page", PAGES)
def test_a_link_straight_to_a_page_of_a_fresh_server(prepared, new_tab, page):
    tab = new_tab(page)
    assert tab.title() == f"{PAGES[page].title} · Gistbench"
    links = tab.get_by_test_id("stSidebarNavLink").all_inner_texts()
    assert [link.splitlines()[-1] for link in links] == [entry.title for entry in PAGES.values()]
    assert tab.get_by_test_id("stAlertContentError").all_inner_texts() == []
