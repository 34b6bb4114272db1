"""What every tab works with: the annotator, widgets that save as they are used, and undo."""

import time
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

import pandas as pd
import streamlit as st

from core.reviews import Annotations, Annotator
from pages.common import OpenRun, download_table, plain
from pages.common.choices import current_name
from pages.common.messages import attempt

_SECONDS_A_CLAIM_LASTS = 600


@dataclass(frozen=True)
class Session:
    """With no `name` everything shows, and nothing can be changed."""

    run: OpenRun
    name: str
    blind: bool

    @cached_property
    def annotations(self) -> Annotations:
        return self.run.current.annotations

    @cached_property
    def annotator(self) -> Annotator:
        return self.annotations.annotator(self.name or "(nobody yet)", blind=self.blind)

    @cached_property
    def clusters(self) -> pd.DataFrame:
        return self.annotator.clusters()

    @cached_property
    def titles(self) -> dict[str, str]:
        return dict(self.clusters["title"])

    @cached_property
    def phrases(self) -> pd.DataFrame:
        return self.annotator.phrases()

    def members(self, cluster: str) -> pd.DataFrame:
        return self.phrases[self.phrases["cluster"] == cluster]

    def attempt(self, action: Callable[[], object]) -> None:
        """A callback that acts under the name in the box now, which may be newer than the page."""

        def act() -> None:
            self.annotator.name = self.annotations.annotator(current_name()).name
            action()

        attempt(act)

    def button(self, label: str, key: str, action: Callable[[], object], **options: Any) -> None:
        """Put what `action` acts on in `key`, so that a late click cannot hit the next item."""
        disabled = options.pop("disabled", False) or not self.name
        st.button(
            label, key=key, on_click=self.attempt, args=(action,), disabled=disabled, **options
        )

    def mover(self, label: str, key: str, phrases: list[str]) -> None:
        """A drop-down that moves `phrases` to a cluster, or splits them off under a typed name."""
        is_open = self.clusters["polarity"].isin(self.phrases.loc[phrases, "polarity"])
        targets = {title: cluster for cluster, title in self.clusters["title"][is_open].items()}

        def move() -> None:
            chosen, st.session_state[key] = st.session_state[key], None
            side = self.phrases.at[phrases[0], "polarity"]
            if chosen and (to := targets.get(chosen) or self.annotator.cluster_named(chosen, side)):
                self.annotator.move(phrases, to=to)
            elif chosen:
                self.annotator.split(phrases, name=chosen)

        st.selectbox(
            label,
            sorted(targets, key=str.casefold),
            index=None,
            key=key,
            on_change=self.attempt,
            args=(move,),
            accept_new_options=True,
            placeholder=label,
            label_visibility="collapsed",
            disabled=not (self.name and phrases),
        )

    def next_of(self, task: str, queue: Iterable[str]) -> str | None:
        """The first item that was not skipped here, and that no colleague has on their screen."""
        skipped, claims, now = self.skipped(task), _claims(self.run.item.id, task), time.monotonic()
        taken = {
            item
            for name, (item, since) in claims.copy().items()
            if name != self.annotator.name and now - since < _SECONDS_A_CLAIM_LASTS
        }
        left = [item for item in queue if item not in skipped]
        chosen = next((item for item in left if self.blind or item not in taken), None)
        chosen = chosen or next(iter(left), None)
        if chosen and self.name and not self.blind:
            claims[self.annotator.name] = chosen, now
        return chosen

    def skipped(self, task: str) -> set[str]:
        skipped: set[str] = st.session_state.setdefault(f"skipped_{task}_{self.run.item.id}", set())
        return skipped

    def finished(self, task: str, message: str) -> None:
        if skipped := self.skipped(task):
            st.info(f"All is done except the {len(skipped):,} that you skipped.")
            st.button("Go through them", key=f"unskip_{task}", on_click=skipped.clear)
        else:
            st.success(message, icon=":material/done_all:")

    def examples(self, cluster: str, count: int = 5) -> str:
        return plain(" · ".join(self.members(cluster)["text"].head(count)))


@st.cache_resource(show_spinner=False)
def _claims(run: str, task: Hashable) -> dict[str, tuple[str, float]]:
    """What each annotator was last shown, and when. Without it, two would work in lockstep."""
    return {}


def show_status(session: Session) -> None:
    if not session.run.may_annotate:
        owner = plain(session.run.item.owner or "a teacher")
        st.markdown(f"This run is shared with you to read. To annotate it, ask {owner}.")
        return
    if not session.name:
        st.markdown(":primary[**Type your name above to begin.**] Your work is saved under it.")
        return
    last = next(session.annotator.history().query("can == 'undo'").itertuples(), None)
    entry = last.id if last else None
    key, undo = f"undo_{entry}", partial(session.annotator.undo, entry)
    session.button(
        "Undo", key, undo, icon=":material/undo:", shortcut="Z", disabled=not last, size="small"
    )
    if last is None:
        st.caption("Each edit is saved at once, and applies on every page.")
    elif session.annotator.is_contested(last.id):
        st.caption(
            f"{plain(last.summary)}. :orange[A colleague disagrees: settle it under Agreement.]"
        )
    else:
        st.caption(f":material/check: {plain(last.summary)}")


def show_history(session: Session) -> None:
    history = session.annotator.history()
    if history.empty:
        st.caption("Every edit and label will be listed here, with who made it.")
        return
    event = st.dataframe(
        history.assign(undone=history["undone"].map({True: "undone", False: ""})),
        key=f"history_{session.annotations.revision}",
        on_select="rerun",
        selection_mode="single-row",
        height=min(350, 40 + 30 * len(history)),
        row_height=30,
        hide_index=True,
        column_order=["time", "annotator", "summary", "undone"],
        column_config={
            "time": st.column_config.DatetimeColumn("When (UTC)", format="D MMM, HH:mm"),
            "annotator": "Who",
            "summary": st.column_config.TextColumn("What", width="large"),
            "undone": "",
        },
        alt="Every entry of the log, newest first",
    )
    with st.container(horizontal=True, vertical_alignment="center"):
        for chosen, verb in history.iloc[event.selection.rows][["id", "can"]].to_numpy():
            if verb:
                action = partial(getattr(session.annotator, verb), chosen)
                session.button(f"{verb.title()} this", f"{verb}_chosen", action)
        st.caption("Tick an entry to undo or redo your own, or to dispute a colleague's edit.")
        download_table(history.drop(columns="can"), "history")
