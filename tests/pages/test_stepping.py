from tests.pages.widgets import text_of


def test_a_student_steps_through_the_draws_and_starts_over(open_page, prepared):
    run = prepared.run
    app = open_page("train", run=run.id)

    def shown(button=None):
        if button:
            app.button(key=button).click()
        app.session_state[f"view_{run.id}"] = "One draw at a time"
        assert not app.run().exception
        return text_of(app)

    first = shown()
    assert "Draw 1:" in first
    assert "Draw 2:" in shown("next_draw")
    assert "Draw 102:" in shown("many_draws")
    assert shown("step_again") == first
