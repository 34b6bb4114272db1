"""Labelling reviews with properties, as in Appendix B. Neither model nor author gives a hint."""

import streamlit as st

from core import InputError
from pages.common import plain
from pages.parts.annotate.session import Session

_KEYS = "1234567890"
_REVISIT = "revisit"
_KEEP_DRAFT = "keep_draft"
# Only buttons can have shortcuts, and a button would ask the server after every tick. Streamlit
# also takes a key in a checkbox or a toggle for typing, so such a key is sent again from the body.
_LISTENERS = """<script>
if (!window.listensForKeys) {
  window.listensForKeys = true;
  document.addEventListener("keydown", (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey || event.repeat) return;
    const { key, code, keyCode, shiftKey, target } = event;
    if (target.matches("input[type=checkbox]") && key.trim().length === 1) {
      const again = { key, code, keyCode, shiftKey, bubbles: true, cancelable: true };
      document.body.dispatchEvent(new KeyboardEvent("keydown", again));
    } else if (!target.matches("textarea, input")) {
      const boxes = document.querySelectorAll(".st-key-ticks input[type=checkbox]");
      boxes["KEYS".indexOf(key)]?.click();
    }
  });
}
</script>""".replace("KEYS", _KEYS)


def listen_for_keys() -> None:
    st.html(_LISTENERS, unsafe_allow_javascript=True)


def label_reviews(session: Session) -> None:
    labelled = list(dict.fromkeys(r for r, _ in session.annotator.labels()))
    queue = session.annotator.reviews_to_label()
    with st.container(horizontal=True, vertical_alignment="center"):
        with st.popover("Edit instructions and properties", icon=":material/edit:"):
            _instructions(session)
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
    review = earlier or session.next_of("reviews", queue)
    if review is None:
        session.finished("reviews", "Every review that has a text is labelled.")
        return
    left, right = st.columns(2, gap="medium")
    with left.container(border=True, height=260):
        st.caption(plain(f"Review {review}"))
        st.text(session.annotations.review(review).full_text)
    with right:
        _ask(session, review)
    st.caption(_as_typed(session.annotations.instructions))


def _ask(session: Session, review: str) -> None:
    own = session.annotator.labels()
    keys = {cluster: f"tick_{review}_{cluster}" for cluster in session.annotator.properties}

    def save() -> None:
        session.annotator.label(review, {c: st.session_state[key] for c, key in keys.items()})
        st.session_state[_REVISIT] = None

    def skip() -> None:
        session.skipped("reviews").add(review)
        st.session_state[_REVISIT] = None

    with st.form(f"label_{review}", border=False):
        with st.container(key="ticks", gap="xxsmall"):
            for number, (cluster, key) in enumerate(keys.items()):
                shortcut = f"`{_KEYS[number]}` " if number < len(_KEYS) else ""
                examples = session.examples(cluster)
                st.checkbox(
                    f"{shortcut}**{plain(session.titles[cluster])}** &ensp;:gray[{examples}]",
                    own.get((review, cluster), False),
                    key=key,
                    wrap=False,
                    disabled=not session.name,
                )
        with st.container(horizontal=True):
            st.form_submit_button(
                "Save and go on",
                key=f"save_{review}",
                on_click=session.attempt,
                args=(save,),
                type="primary",
                shortcut="N",
                disabled=not session.name,
            )
            st.form_submit_button("Skip", key=f"pass_{review}", on_click=skip, shortcut="S")


def _instructions(session: Session) -> None:
    shown = session.annotations.instructions, session.annotator.properties
    # The draft follows the saved text, unless it is being kept for a second try.
    if not st.session_state.pop(_KEEP_DRAFT, False):
        st.session_state["instructions"], st.session_state["properties"] = shown

    def save() -> None:
        now = session.annotations
        st.session_state[_KEEP_DRAFT] = True
        if (now.instructions, session.annotator.properties) != shown:
            raise InputError(
                "Somebody changed the instructions or the properties while you were writing. "
                f"Your draft is kept: save again to replace theirs. They wrote: {now.instructions}"
            )
        session.annotator.instruct(
            instructions=st.session_state["instructions"], properties=st.session_state["properties"]
        )

    with st.form("instruct", border=False, width=620):
        st.text_area("What every annotator is told", key="instructions", height=190)
        st.multiselect(
            "The properties to label",
            list(session.titles),
            format_func=session.titles.__getitem__,
            key="properties",
        )
        st.form_submit_button(
            "Save for everybody",
            key="save_instructions",
            on_click=session.attempt,
            args=(save,),
            disabled=not session.name,
        )


def _as_typed(text: str) -> str:
    return "  \n".join(map(plain, text.splitlines()))
