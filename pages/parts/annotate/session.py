"""What every tab works with: the run, the annotator, and widgets that save as they are used."""

import time
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import pandas as pd
import streamlit as st

from core.reviews import Annotations, Annotator
from pages.common import OpenRun, plain
from pages.common.annotator import current_name
from pages.common.refusals import attempt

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
            st.info(f"Only what you skipped is left: {len(skipped):,}.")
            st.button("Go through them", key=f"unskip_{task}", on_click=skipped.clear)
        else:
            st.success(message, icon=":material/done_all:")

    def examples(self, cluster: str, count: int = 5) -> str:
        return plain(" · ".join(self.members(cluster)["text"].head(count)))


@st.cache_resource(show_spinner=False)
def _claims(run: str, task: Hashable) -> dict[str, tuple[str, float]]:
    """What each annotator was last shown, and when. Without it, two would work in lockstep."""
    return {}
