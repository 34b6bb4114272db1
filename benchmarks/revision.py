"""The findings before and after a revision by a stand-in, which replies from the reference.

This tests the pipeline and no language model. The stand-in drops any group that is none of the
reference's findings, which flatters `true`. It knows only the coded sample, so that is the file
which it is given.

same: the reviews that it could be asked about are scored.
other: it gets half and the rest is scored, both ways round. Only the matcher carries its answers.
"""

import argparse
import copy
import json
import re
import threading
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from typing import Any

import pandas as pd

from benchmarks.measure import report
from benchmarks.reviews.findings import Cluster, Findings
from benchmarks.reviews.tasks import Exports
from core import LanguageModel, reviews
from core.reviews._revision.asking import CONTROLS, MOST_PROPOSALS, NONE, TRIAL, Pair
from core.text.masking import masked

_KNOWN = TRIAL | {pair: word == "yes" for word, pairs in CONTROLS.items() for pair in pairs}


class StandIn:
    """It sees what any endpoint would, and looks the texts up among the coded reviews."""

    def __init__(self, coded: Sequence[Any], corpus: reviews.Corpus) -> None:
        self._coded = {finding["statement"]: finding for finding in coded}
        self._reviews = [
            (
                " ".join(masked(review.text).split()),
                {finding["statement"] for finding in coded if review.id in finding["reviews"]},
            )
            for review in corpus
        ]

    def __call__(self, message: str) -> str:
        first, *rest = lines = message.splitlines()
        if first == "Known:":
            gap = rest.index("")
            replies = self._propose(list(map(json.loads, rest[:gap])), _items(rest[gap + 2 :]))
        elif first.endswith(":"):
            replies = self._word(first == "Praise:", list(map(json.loads, rest)))
        elif first.startswith("1 {"):
            replies = self._answer([Pair(**item) for item in _items(lines)])
        else:
            replies = iter(())  # its twins have one statement, and are joined with no question
        return "\n".join(replies) or NONE

    def _said(self, excerpt: str) -> set[str] | None:
        """By every coded review that holds it."""
        excerpt = re.sub(r"(?<=[<\[]) ", "", excerpt)
        holders = [said for text, said in self._reviews if excerpt == text] or [
            said for text, said in self._reviews if excerpt in text
        ]
        return set.intersection(*holders) if holders else None

    def _word(self, is_praise: bool, excerpts: Sequence[str]) -> Iterator[str]:
        known = [said for said in map(self._said, excerpts) if said is not None]
        votes = Counter(statement for said in known for statement in sorted(said))
        for statement, count in votes.most_common():
            is_of_side = (self._coded[statement]["kind"] == "praise") == is_praise
            if is_of_side and count >= max(len(known) / 3, 2):
                yield statement
                return

    def _propose(self, known: Collection[str], excerpts: Sequence[str]) -> Iterator[str]:
        """The reference marks no clauses, so its pattern for labels tells which one says it."""
        cited: dict[str, list[str]] = {}
        for number, excerpt in enumerate(excerpts, 1):
            for statement in sorted(self._said(excerpt) or ()):
                if re.search(self._coded[statement]["label"], excerpt, re.IGNORECASE):
                    cited.setdefault(statement, []).append(str(number))
        new = [statement for statement in cited if statement not in known and cited[statement][1:]]
        for statement in sorted(new, key=lambda each: -len(cited[each]))[:MOST_PROPOSALS]:
            yield f"{self._coded[statement]['kind']} | {statement} | {', '.join(cited[statement])}"

    def _answer(self, pairs: Sequence[Pair]) -> Iterator[str]:
        for number, pair in enumerate(pairs, 1):
            yes = _KNOWN.get(pair, pair.finding in (self._said(pair.review) or ()))
            yield f"{number} {'yes' if yes else 'no'}"


@contextmanager
def serving(stand_in: StandIn) -> Iterator[LanguageModel]:
    class Handler(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            asked = json.loads(self.rfile.read(int(self.headers["content-length"])))
            message = {"content": stand_in(asked["messages"][-1]["content"])}
            self.send_response(200)
            self.send_header("content-type", "application/json")
            self.end_headers()
            self.wfile.write(json.dumps({"choices": [{"message": message}]}).encode())

        def log_message(self, *_: object) -> None:
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield LanguageModel(
                "stand-in", f"http://127.0.0.1:{server.server_port}/v1", cache=False
            )
        finally:
            server.shutdown()


def _items(numbered: Sequence[str]) -> list[Any]:
    return [json.loads(line.partition(" ")[2]) for line in numbered]


def _part(task: Exports, places: slice) -> Exports:
    part = copy.copy(task)
    part._ids, part.texts = task._ids[places], task.texts[places]
    coded = (each._replace(reviews=each.reviews & set(part._ids)) for each in task._coded)
    part._coded = [each for each in coded if each.reviews]
    return part


def _as_summarized(model: reviews.Model, texts: Sequence[str]) -> Findings:
    """Every finding of the summary, so the new ones too, which are no clusters."""
    summary = model.summarize([reviews.Review(str(n), text) for n, text in enumerate(texts)])
    shown = {r.cluster: Cluster(r.label, r.polarity) for r in summary.properties().itertuples()}
    claims = [dict.fromkeys(found.properties, (0, 0)) for found in model.stream(texts)]
    quotes = summary.evidence().groupby("cluster")["review"]
    return Findings(shown, claims, quoted={c: list(map(int, places)) for c, places in quotes})


def revised(model: reviews.Model, coded: Sequence[Any], read: Exports) -> reviews.Revision:
    corpus = reviews.Corpus(tuple(map(reviews.Review, read._ids, read.texts)))
    with serving(StandIn(coded, corpus)) as stand_in:
        return reviews.plan_revision(model, corpus, stand_in).run()


def compare(folder: Path, models: Path | None) -> Iterator[dict[str, Any]]:
    task = Exports(folder)
    model = reviews.load(models / f"{folder.name}.model") if models else reviews.fit(task.corpus)
    coded = json.loads((folder / "findings.json").read_bytes())["findings"]
    even, odd = _part(task, slice(0, None, 2)), _part(task, slice(1, None, 2))
    for name, read, scored in (("same", task, task), ("other", even, odd), ("other", odd, even)):
        revision = revised(model, coded, read)
        spent = {"requests": revision.requests, "tokens": revision.tokens}
        for stage, each, cost in (("fitted", model, {}), ("revised", revision.model, spent)):
            figures = scored.score(_as_summarized(each, scored.texts))
            yield {"set": folder.name, "reviews": name, "findings": stage, **figures, **cost}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="folder with complaints/")
    parser.add_argument("--models", type=Path, help="folder with a SET.model, to spare each fit")
    asked = parser.parse_args()
    folders = sorted(file.parent for file in asked.data.glob("complaints/*/findings.json"))
    if not folders:
        parser.error(f"{asked.data} has no complaints/*/findings.json")
    rows = pd.DataFrame(row for folder in folders for row in compare(folder, asked.models))
    both = pd.concat([rows, rows.assign(set="mean")])
    means = both.groupby(["set", "reviews", "findings"], sort=False).mean().reset_index()
    report("Revision by a stand-in", means.astype(object).fillna("").to_dict("records"))


if __name__ == "__main__":
    main()
