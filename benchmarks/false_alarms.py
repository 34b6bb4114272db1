"""How often anything is flagged in real reviews with shuffled columns, and a planted rise found."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from benchmarks.measure import data_folder, report
from core import reviews
from core.reviews._summary.changes import changes
from core.reviews._summary.comparisons import compare_groups, drivers
from core.reviews._summary.tally import Observations

_SHUFFLES, _PLANTINGS = 200, 40
_GROUPS = {"rides": "version", "photo-apps": "product"}
_LATEST_DAYS = {"rides": 7, "photo-apps": 30}
_USUAL = 0.04
_RISES = {"rides": (0.05, 0.06, 0.07, 0.08), "photo-apps": (0.1, 0.13, 0.16, 0.2, 0.25)}


def false_alarms(summary: reviews.Summary, column: str, shuffles: int) -> dict[str, float]:
    analysis = summary._analysis
    seen, properties = analysis.shares.observations, analysis.shares.properties
    draw, runs = np.random.default_rng(0), []
    for _ in range(shuffles):
        order = draw.permutation(len(seen.days))
        shuffled = replace(seen, ratings=seen.ratings[order], days=seen.days[order])
        effects, moved = drivers(shuffled, properties), changes(shuffled)
        groups = compare_groups(seen, properties, analysis.groupings[column][order], None)
        runs.append(
            {
                "runs with a change": bool(moved.found or moved.overall),
                "with a difference": (groups["differs"] != "").any(),
                "with a driver": effects["clear"].any(),
                "intervals that cover 0": ((effects["low"] < 0) & (effects["high"] > 0)).mean(),
            }
        )
    return {name: float(np.mean([run[name] for run in runs])) for name in runs[0]}


def power(seen: Observations, days: int, share: float, plantings: int) -> dict[str, float]:
    """One more property rises to `share` in the first product's last days. No other changes."""
    is_late = (seen.products == 0) & (seen.days > seen.days.max() - days)
    draw, errors = np.random.default_rng(0), []
    for _ in range(plantings):
        planted = draw.random(len(is_late)) < np.where(is_late, share, _USUAL)
        found = np.column_stack([planted, draw.permutation(seen.found)])
        errors += [
            abs(change.since - seen.days[is_late].min())
            for change in changes(replace(seen, found=found)).found
            if (change.column, change.product) == (0, 0) and change.direction in ("rising", "new")
        ]
    return {
        "reviews since": int(is_late.sum()),
        "share": share,
        "found": len(errors) / plantings,
        "days off (median)": float(np.median(errors)) if errors else np.nan,
    }


def summarized(folder: Path) -> reviews.Summary:
    corpus = reviews.read(folder / "reviews.jsonl")
    return reviews.fit(corpus, reviews.Settings(embeddings=False)).summarize(corpus)


if __name__ == "__main__":
    data = data_folder(__doc__)
    summaries = {name: summarized(data / "complaints" / name) for name in _GROUPS}
    report(
        f"False alarms in {_SHUFFLES} shuffles",
        [{"corpus": n, **false_alarms(s, _GROUPS[n], _SHUFFLES)} for n, s in summaries.items()],
    )
    report(
        f"A rise from {_USUAL:.0%}, planted {_PLANTINGS} times",
        [
            {"corpus": n, **power(s._analysis.shares.observations, _LATEST_DAYS[n], to, _PLANTINGS)}
            for n, s in summaries.items()
            for to in _RISES[n]
        ],
    )
