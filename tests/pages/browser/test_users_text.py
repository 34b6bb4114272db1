TYPED = [
    "ann@uni.example www.a.example http://a.example/b_c",
    "**a** [b](c) $d$ :red[e] :smile: :material/home:",
    "a -> b -- c <= d <-> e",
]


def test_what_streamlit_would_read_as_markup_shows_as_typed(prepared, new_tab):
    for item, name in zip((prepared.corpus, prepared.run, prepared.document), TYPED, strict=True):
        item.rename(name)
    names = new_tab("workspace").get_by_test_id("stMain").locator("strong")
    assert set(TYPED) <= set(names.all_inner_texts())
    assert names.locator("a").all_inner_texts() == []
