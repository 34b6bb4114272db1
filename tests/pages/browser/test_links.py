from pages.common.navigation import PAGES

TYPED = [
    "ann@uni.example www.a.example http://a.example/b_c",
    "**a** [b](c) $d$ :red[e] :smile: :material/home:",
    "a -> b -- c <= d <-> e",
]


def test_a_link_opens_any_page_of_a_fresh_server_and_names_show_as_typed(
    prepared, server, new_tab, settle
):
    for item, name in zip((prepared.corpus, prepared.run, prepared.document), TYPED, strict=True):
        item.rename(name)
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
        if page == "workspace":
            names = tab.get_by_test_id("stMain").locator("strong")
            assert set(TYPED) <= set(names.all_inner_texts())
            assert names.locator("a").all_inner_texts() == []
