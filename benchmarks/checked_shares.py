"""What answers do to shares, intervals and the matcher, with the coded reference answering.

Each export is fitted whole, and its coded sample is asked about. A finding means the coded one that
it matches best before any answer. Figures are of the fifteen that were then commonest, over many
draws of the questions. The peer is ppi_py, given as many answers about each of the same findings,
on reviews drawn alike from all, with the model's scores as its predictions.

off: the median factor between the share and the reference's. `counted` is with no correction.
holds, width: how often the 95% interval holds the reference's share, and its median width.
precision, recall: on the reviews that were not asked about, before the answers and after.
"""

import argparse
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from ppi_py import ppi_mean_ci, ppi_mean_pointestimate

from benchmarks.measure import report
from benchmarks.reviews.findings import findings_of
from benchmarks.reviews.tasks import Exports, Figures
from core import reviews

COUNTS = (0, 50, 100, 200, 300, 500, 1000)
_FIRST_PAGE = 15


class Trial:
    def __init__(self, task: Exports, model: reviews.Model) -> None:
        self._model = model
        self._sample = reviews.Corpus(
            tuple(reviews.Review(str(n), text) for n, text in enumerate(task.texts))
        )
        self._truth = task.reference(findings_of(model, task.texts))
        self._scores = model.scores(self._sample).reset_index(drop=True)[list(self._truth)]
        counted = self._scores >= pd.Series(model.thresholds)[list(self._truth)]
        self._page = list(counted.sum().nlargest(_FIRST_PAGE).index)
        self._counted = counted[self._page]

    def draw(self, count: int, seed: int) -> pd.DataFrame:
        """A row for each finding of the first page."""
        model, truth = self._model, self._truth[self._page]
        questions = model.questions(self._sample, count, seed=seed) if count else []
        asked = pd.DataFrame(False, self._truth.index, self._truth.columns)
        for question in questions:
            asked.at[int(question.review), question.id] = True
        answers = (q.answered(self._truth.at[int(q.review), q.id]) for q in questions)
        summary = model.with_answers(answers).summarize(self._sample)
        shown = summary.properties().set_index("cluster").reindex(self._page)
        mentions, unasked = summary.mentions(), ~asked[self._page]
        found = pd.crosstab(mentions["review"].astype(int), mentions["cluster"])
        found = found.reindex_like(truth).fillna(0) > 0
        table = shown[["share", "low", "high", "failed"]].astype(float).fillna(0)
        for when, counted in (("before", self._counted), ("after", found)):
            table[f"counted {when}"] = (counted & unasked).sum()
            table[f"right {when}"] = (counted & unasked & truth).sum()
        table = table.assign(truth=truth.mean(), counted=found.mean(), left=(truth & unasked).sum())
        peer = self._peer(asked[self._page].sum(), seed) if count else ()
        return table.join(
            pd.DataFrame(peer, columns=["id", "ppi", "ppi low", "ppi high"]).set_index("id")
        )

    def _peer(self, counts: pd.Series, seed: int) -> Iterator[tuple[str, float, float, float]]:
        random = np.random.default_rng(seed)
        for finding, count in counts.items():
            asked, rest = np.split(random.permutation(len(self._sample)), [count])
            scores = self._scores[finding].to_numpy(float)
            given = self._truth[finding].to_numpy(float)[asked], scores[asked], scores[rest]
            # With a dozen answers, tuning the weight of the predictions does worse than leaving it.
            low, high = ppi_mean_ci(*given, alpha=0.05, lam=1)
            yield finding, ppi_mean_pointestimate(*given, lam=1).item(), low.item(), high.item()


def figures(rows: pd.DataFrame) -> Figures:
    def off(column: str) -> float:
        ratios = rows[column].astype(float).clip(lower=1e-4) / rows["truth"].clip(lower=1e-4)
        return float(np.exp(np.log(ratios).abs().median()))

    totals, truth = rows.sum(), rows["truth"]
    found = {
        "off": off("share"),
        "off, counted": off("counted"),
        "holds": truth.between(rows["low"], rows["high"]).mean(),
        "width": (rows["high"] - rows["low"]).median(),
        "failed": rows["failed"].mean(),
    }
    for when in ("before", "after"):
        found[f"precision {when}"] = totals[f"right {when}"] / max(totals[f"counted {when}"], 1)
        found[f"recall {when}"] = totals[f"right {when}"] / max(totals["left"], 1)
    if rows["ppi"].notna().all():
        found["ppi_py off"] = off("ppi")
        found["ppi_py holds"] = truth.between(rows["ppi low"], rows["ppi high"]).mean()
    return found


def _report(title: str, rows: list[Figures]) -> None:
    """Factors need two decimals."""
    report(title, [{k: f"{v:.2f}" if "off" in k else v for k, v in row.items()} for row in rows])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="folder with complaints/")
    parser.add_argument("--draws", type=int, default=20)
    parser.add_argument("--counts", type=int, nargs="+", default=COUNTS)
    parser.add_argument("--models", type=Path, help="folder of SET.model, to spare the fits")
    parser.add_argument("--chart", type=Path, help="an .html or .svg file to draw the curves in")
    asked = parser.parse_args()
    if not (files := sorted(asked.data.glob("complaints/*/findings.json"))):
        parser.error(f"{asked.data} has no complaints/*/findings.json")
    curves, pooled = [], {count: list[pd.DataFrame]() for count in asked.counts}
    for file in files:
        task, name = Exports(file.parent), file.parent.name
        saved = asked.models and asked.models / f"{name}.model"
        trial = Trial(task, reviews.load(saved) if saved else reviews.fit(task.corpus))
        rows = []
        for count, parts in pooled.items():
            seeds = range(asked.draws if count else 1)
            parts.append(pd.concat(trial.draw(count, seed) for seed in seeds))
            rows.append({"answers": count, **figures(parts[-1])})
        _report(f"{name}, {asked.draws} draws", rows)
        curves += [row | {"set": name} for row in rows]
    _report("All sets", [{"answers": n, **figures(pd.concat(each))} for n, each in pooled.items()])
    if asked.chart:
        import altair as alt

        shown = ["off", "holds", "precision after"]
        table = pd.DataFrame(curves).melt(["set", "answers"], shown, "figure")
        y = alt.Y("value", title=None).scale(zero=False)
        chart = alt.Chart(table).mark_line(point=True).encode(x="answers", y=y, color="set")
        chart = chart.properties(width=220, height=180)
        chart.facet(column=alt.Column("figure", title=None)).resolve_scale(y="independent").save(
            asked.chart
        )


if __name__ == "__main__":
    main()
