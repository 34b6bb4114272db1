from core.workspace.current import current
from pages.common import plain
from tests.pages.widgets import text_of


def test_the_samples_next_month_is_one_click_and_another_undoes_it(
    prepared, open_page, finish_jobs
):
    app = finish_jobs(open_page("products"))
    finish_jobs(app.button(key="add_next_month").click().run())
    assert "570 reviews of 10 products" in text_of(app)
    assert "Added 90 reviews with" in text_of(app)
    model = current(prepared.workspace.items("run")[0]).model
    new = model.clusters().set_index("id").loc[model.new_findings[0]]
    assert plain(new.label) in app.button(key=f"listed_update_{new.name}").label

    finish_jobs(app.button(key="undo_update").click().run())
    assert "480 reviews of 10 products" in text_of(app)
    assert prepared.workspace.items("run") == [prepared.run]
