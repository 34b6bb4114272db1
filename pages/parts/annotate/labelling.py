"""Labelling reviews with properties, as in Appendix B. Neither model nor author gives a hint."""

import streamlit as st

from core import InputError
from core.workspace.frontend import escape_markdown
from pages.common import plain
from pages.common.refusals import attempt
from pages.parts.annotate.desk import Desk

_KEYS = "1234567890"
_REVISIT = "revisit"
_KEEP_DRAFT = "keep_draft"
# Only buttons can have shortcuts, and a button would ask the server after every tick.
_TICK_BY_KEY = """<script>
if (!window.ticksByKey) {
  window.ticksByKey = true;
  document.addEventListener("keydown", (event) => {
    const typing = event.target.matches("textarea, input:not([type=checkbox])");
    if (typing || event.ctrlKey || event.metaKey || event.altKey || event.repeat) return;
    const boxes = document.querySelectorAll(".st-key-ticks input[type=checkbox]");
    boxes["KEYS".indexOf(event.key)]?.click();
  });
}
</script>""".replace("KEYS", _KEYS)


def label_reviews(desk: Desk) -> None:
    labelled = list(dict.fromkeys(r for r, _ in desk.state.labels.own(desk.annotator.name)))
    queue = desk.annotator.reviews_to_label()
    with st.container(horizontal=True, vertical_alignment="center"):
        with st.popover("Edit instructions and properties", icon=":material/edit:"):
            _instructions(desk)
        st.caption(f"You have labelled {len(labelled):,}. {len(queue):,} are left.")
        earlier = st.selectbox(
            "Change an earlier review",
            labelled[::-1],
            index=None,
            key=_REVISIT,
            placeholder="Change an earlier review",
            label_visibility="collapsed",
            width=230,
        )
    review = earlier or desk.next_of("reviews", queue)
    if review is None:
        desk.finished("reviews", "Every review that has a text is labelled.")
        return
    left, right = st.columns(2, gap="medium")
    with left.container(border=True, height=260):
        st.caption(plain(f"Review {review}"))
        st.text(desk.state.reviews[review].text)
    with right:
        _ask(desk, review)
    st.caption(_as_typed(desk.state.instructions))
    st.html(_TICK_BY_KEY, unsafe_allow_javascript=True)


def _ask(desk: Desk, review: str) -> None:
    own, clustering = desk.state.labels.own(desk.annotator.name), desk.state.clustering
    keys = {cluster: f"tick_{review}_{cluster}" for cluster in desk.state.properties}

    def save() -> None:
        desk.annotator.label(review, {c: st.session_state[key] for c, key in keys.items()})
        st.session_state[_REVISIT] = None

    def skip() -> None:
        desk.skipped("reviews").add(review)
        st.session_state[_REVISIT] = None

    with st.form(f"label_{review}", border=False):
        with st.container(key="ticks", gap="xxsmall"):
            for number, (cluster, key) in enumerate(keys.items()):
                shortcut = f"`{_KEYS[number]}` " if number < len(_KEYS) else ""
                examples = plain(" · ".join(clustering.examples(cluster)))
                st.checkbox(
                    f"{shortcut}**{plain(clustering.titles[cluster])}** &ensp;:gray[{examples}]",
                    own.get((review, cluster), False),
                    key=key,
                    wrap=False,
                    disabled=not desk.name,
                )
        with st.container(horizontal=True):
            st.form_submit_button(
                "Save and go on",
                key=f"save_{review}",
                on_click=attempt,
                args=(save,),
                type="primary",
                shortcut="N",
                disabled=not desk.name,
            )
            st.form_submit_button("Skip", key=f"pass_{review}", on_click=skip, shortcut="S")


def _instructions(desk: Desk) -> None:
    state = desk.state
    shown = state.instructions, state.properties
    # The draft follows the saved text, unless it is being kept for a second try.
    if not st.session_state.pop(_KEEP_DRAFT, False):
        st.session_state["instructions"], st.session_state["properties"] = shown

    def save() -> None:
        now = desk.run.current.state
        st.session_state[_KEEP_DRAFT] = True
        if (now.instructions, now.properties) != shown:
            raise InputError(
                "Somebody changed the instructions or the properties while you were writing. "
                f"Your draft is kept: save again to replace theirs. They wrote: {now.instructions}"
            )
        desk.annotator.instruct(
            instructions=st.session_state["instructions"], properties=st.session_state["properties"]
        )

    with st.form("instruct", border=False, width=620):
        st.text_area("What every annotator is told", key="instructions", height=190)
        st.multiselect(
            "The properties to label",
            list(state.clustering.titles),
            format_func=state.clustering.titles.__getitem__,
            key="properties",
        )
        st.form_submit_button(
            "Save for everybody",
            key="save_instructions",
            on_click=attempt,
            args=(save,),
            disabled=not desk.name,
        )


def _as_typed(text: str) -> str:
    return "  \n".join(escape_markdown(text).splitlines())
