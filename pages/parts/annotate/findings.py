"""Check findings: whether reviews say one finding, or all that a review says (Appendix B)."""

from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from core import InputError
from core.reviews import Question
from core.workspace.frontend import masked
from core.workspace.summaries import A_ROUND
from pages.common import background, plain
from pages.common.messages import Mark, marked, polarity_sign
from pages.parts.annotate.clusters import open_cluster
from pages.parts.annotate.session import Session

_ONE_FINDING, _WHOLE_REVIEWS = _WAYS = ("One finding at a time", "Whole reviews")
_CHOSEN, _WANTED = "finding", "finding_wanted"
_LISTED = 15
_BEFORE_THE_MARK = 500  # characters, so that it is in sight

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


def follow_link() -> None:
    """A link that names a finding opens this tab, whichever was open last."""
    if finding := st.query_params.pop(_CHOSEN, None):
        st.session_state.update({"task": "Check findings", "way": _ONE_FINDING, _WANTED: finding})


def check_findings(session: Session) -> None:
    row = st.container(horizontal=True, vertical_alignment="center")
    way = row.segmented_control(
        "How to check",
        _WAYS,
        default=_ONE_FINDING,
        required=True,
        key="way",
        bind="query-params",
        persist_state="session",
        label_visibility="collapsed",
    )
    if way == _WHOLE_REVIEWS:
        _label_reviews(session)
        return
    order = background(
        session.run.item,
        ("findings to check", session.run.current.sampling_version, session.annotations),
        lambda progress, _: session.annotator.findings_to_check(progress=progress),
    )
    if order is None:
        return
    checks = session.annotator.checks().set_index("id", drop=False).loc[order]
    checks["done"] = checks["answers"] - checks["model_labelled"]  # people check a model's too
    wanted = st.session_state.pop(_WANTED, None) or st.session_state.get(_CHOSEN)
    st.session_state[_CHOSEN] = wanted if wanted in order else None
    chosen = row.selectbox(
        "Which finding",
        order,
        index=None,
        format_func=lambda finding: checks.at[finding, "label"],
        key=_CHOSEN,
        placeholder="The commonest first, or choose one",
        label_visibility="collapsed",
        width=330,
    )
    left, right = st.columns([3, 2], gap="medium")
    with left:
        question = _next_question(session, checks, chosen)
        if question is None:
            session.finished("questions", "Every review has been asked about.")
        else:
            _ask_question(session, question, checks.loc[question.id])
    asked = question.id if question else None
    with right:
        _offer_fixes(session, checks[checks["failed"] & (checks["id"] != asked)])
        _list_checks(checks, asked)


def _next_question(session: Session, checks: pd.DataFrame, chosen: str | None) -> Question | None:
    """A finding keeps its turn for a round, as it is quicker to judge one statement many times."""
    rounds = checks["done"] // A_ROUND + pd.RangeIndex(len(checks)) // _LISTED
    turns = rounds[~checks["failed"] | (checks["done"] < A_ROUND)].sort_values(kind="stable")
    skipped = session.skipped("questions")
    for finding in [chosen] if chosen else turns.index:
        left = A_ROUND - checks.at[finding, "done"] % A_ROUND
        passed = sum(key.startswith(f"{finding} ") for key in skipped)
        drawn = session.annotator.questions(left + passed, findings=[finding])
        by_key = {f"{finding} {question.review}": question for question in drawn}
        if key := session.next_of("questions", by_key):
            return by_key[key]
    return None


def _ask_question(session: Session, question: Question, check: pd.Series) -> None:
    key = f"{question.id} {question.review}"
    st.caption(f"Does the review say this? Question {check['done'] % A_ROUND + 1} of {A_ROUND}.")
    st.subheader(f"{polarity_sign(question.polarity)} {plain(question.label)}", anchor=False)
    with st.container(border=True, height=230):
        _show_review(question)
    with st.container(horizontal=True):
        for label, yes in (("Yes", True), ("No", False)):
            answer = partial(session.annotator.answer, question, yes)
            session.button(label, f"{label}_{key}", answer, shortcut=label[0], width=110)
        skip = session.skipped("questions").add
        st.button("Skip", key=f"skip_{key}", on_click=skip, args=(key,), shortcut="S")
    st.caption(
        "Judge the whole review: the marked clause is only the model's best guess. To keep the "
        "check fair, you are not told whether the model counts this review."
    )


def _show_review(question: Question) -> None:
    first = question.text.rfind(" ", 0, max(question.start - _BEFORE_THE_MARK, 0)) + 1
    mark = Mark(question.start - first, question.end - first, question.polarity)
    text = marked(question.text[first:], [mark])
    st.html(f'<div style="white-space:pre-wrap;font-size:1.05rem">{"…" * bool(first)}{text}</div>')
    if first:
        with st.expander("The start of the review"):
            st.text(question.text[:first])


def _list_checks(checks: pd.DataFrame, asked: str | None) -> None:
    is_shown = (pd.RangeIndex(len(checks)) < _LISTED) | (checks["answers"] > 0)
    shown = checks[is_shown | (checks["id"] == asked)]
    # While a finding is asked about, its tally would tell which reviews are counted.
    table = shown.assign(check=shown["check"].where(shown["id"] != asked, "being checked"))
    columns: dict[str, Any] = {
        "label": st.column_config.TextColumn("Finding", width=200),
        "check": st.column_config.TextColumn(
            "Check", help="How many of the reviews that the model counted were confirmed"
        ),
    }
    st.dataframe(
        table[list(columns)],
        hide_index=True,
        column_config=columns,
        height=330,
        row_height=28,
        alt="How each finding has fared",
    )


def _offer_fixes(session: Session, failed: pd.DataFrame) -> None:
    if failed.empty:
        return
    with st.popover(f"Fix failed findings ({len(failed)})", icon=":material/build:"):
        st.caption(
            "These are left out of the top findings and the brief. If the reviews say something "
            "broader or different, reword the finding. If they say two things, split it."
        )
        for row in failed.itertuples():
            _offer_fix(session, row)


def _offer_fix(session: Session, row: Any) -> None:
    key, is_cluster = f"reword_{row.id}", row.id in session.titles

    def again() -> None:
        name = st.session_state.get(key, row.label)
        session.annotator.check_again(row.id, name=None if name == row.label else name)
        st.session_state[_WANTED] = row.id

    def split() -> None:
        open_cluster(row.id)
        st.session_state["task"] = "Edit clusters"

    with st.container(horizontal=True, vertical_alignment="bottom", width=640):
        st.text_input(
            f"{row.right} of {row.asked} right",
            row.label,
            key=key,
            max_chars=80,
            disabled=not is_cluster,
            help=None if is_cluster else "Change it on the Products page, under Your properties.",
        )
        session.button("Check it again", f"again_{row.id}", again)
        if is_cluster:
            st.button("Split it", key=f"split_{row.id}", on_click=split)


def listen_for_keys() -> None:
    st.html(_LISTENERS, unsafe_allow_javascript=True)


def _label_reviews(session: Session) -> None:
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
        st.text(masked(session.annotations.review(review).full_text))
    with right:
        _ask_for_labels(session, review)
    st.caption(_as_typed(session.annotations.instructions))


def _ask_for_labels(session: Session, review: str) -> None:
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
