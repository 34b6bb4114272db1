"""How often drivers, trends and groups flag anything in real reviews whose columns are shuffled."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from benchmarks.measure import data_folder, report
from core import reviews
from core.reviews._summary.drivers import drivers
from core.reviews._summary.groups import compare_groups
from core.reviews._summary.trends import trends

_SHUFFLES = 200
_GROUPS = {"rides": "version", "photo-apps": "product"}


def false_alarms(summary: reviews.Summary, column: str, shuffles: int) -> dict[str, float]:
    analysis = summary._analysis
    seen, properties = analysis.shares.observations, analysis.shares.properties
    draw, runs = np.random.default_rng(0), []
    for _ in range(shuffles):
        order = draw.permutation(len(seen.days))
        shuffled = replace(seen, ratings=seen.ratings[order], days=seen.days[order])
        effects, moved = drivers(shuffled, properties), trends(shuffled, properties, None).changes
        groups = compare_groups(seen, properties, analysis.groupings[column][order], None)
        runs.append(
            {
                "runs with a trend": moved["direction"].notna().any(),
                "with a difference": (groups["differs"] != "").any(),
                "with a driver": effects["clear"].any(),
                "intervals that cover 0": ((effects["low"] < 0) & (effects["high"] > 0)).mean(),
            }
        )
    return {name: float(np.mean([run[name] for run in runs])) for name in runs[0]}


def on_corpus(folder: Path) -> dict[str, object]:
    corpus = reviews.read(folder / "reviews.jsonl")
    summary = reviews.fit(corpus, reviews.Settings(embeddings=False)).summarize(corpus)
    return {"corpus": folder.name, **false_alarms(summary, _GROUPS[folder.name], _SHUFFLES)}


if __name__ == "__main__":
    data = data_folder(__doc__)
    rows = [on_corpus(data / "complaints" / name) for name in _GROUPS]
    report(f"False alarms in {_SHUFFLES} shuffles", rows)
