from pages.common.navigation import PAGES


def test_a_link_straight_to_any_page_even_of_a_fresh_server(prepared, server, new_tab, settle):
    tab = None
    for page in reversed(PAGES):  # not Home first, which alone goes through app.py
        if tab is None:
            tab = new_tab(page)
        else:  # a new session, without the cost of a new tab
            tab.goto(f"{server.url}/{page.removeprefix('home')}")
            settle(tab)
        assert tab.title() == f"{PAGES[page].title} · Gistbench"
        links = tab.get_by_test_id("stSidebarNavLink").all_inner_texts()
        assert [link.splitlines()[-1] for link in links] == [each.title for each in PAGES.values()]
        assert tab.get_by_test_id("stAlertContentError").all_inner_texts() == []
