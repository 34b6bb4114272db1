"""The time and memory of a default fit, beside an off-the-shelf pipeline on the same reviews.

The peer embeds the phrases with the same model, groups them by k-means, and trains a TF-IDF
logistic regression for each cluster. Times include the imports and reading the file.
"""

import time
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

from benchmarks.measure import data_folder, measure, report

if TYPE_CHECKING:
    from core.reviews import Corpus

Figures = dict[str, Any]


def _read(file: Path, step: int) -> "Corpus":
    from core import reviews

    return reviews.Corpus(reviews.read(file).reviews[::step])


def with_gistbench(file: Path, step: int, embeddings: bool) -> Figures:
    started, reports = time.perf_counter(), []
    from core import reviews  # here, so that the first progress is timed as a user waits for it

    corpus = _read(file, step)
    model = reviews.fit(
        corpus, embeddings=embeddings, progress=lambda *_: reports.append(time.perf_counter())
    )
    model.to_bytes()
    return {
        "reviews": len(corpus),
        "CPU seconds": time.process_time(),
        "first progress": reports[0] - started,
        "sweeps": model.sampling.sweeps,
    }


def with_peer(file: Path, step: int) -> Figures:
    from benchmarks.review_quality import off_the_shelf

    corpus = _read(file, step)
    off_the_shelf(corpus, [corpus.reviews[0].text])
    return {"reviews": len(corpus), "CPU seconds": time.process_time()}


def rows(name: str, file: Path, step: int, compared: bool) -> Iterator[Figures]:
    runs = {"default": measure(with_gistbench, file, step, True)}
    if compared:
        runs["default, no embeddings"] = measure(with_gistbench, file, step, False)
        runs["off the shelf"] = measure(with_peer, file, step)
    for method, run in runs.items():
        yield {
            "corpus": name,
            "method": method,
            "seconds": run.seconds,
            "MB": run.megabytes,
        } | run.result


def main() -> None:
    folder = data_folder(__doc__) / "reviews"
    phones, cars = folder / "phones" / "train.jsonl", folder / "cars" / "reviews.jsonl"
    measure(
        with_gistbench, phones, 20, True
    )  # compiles the kernels and fetches the embedding model
    report("Fitting", list(rows("phones", phones, 1, compared=True)))
    (tenth,), (whole,) = rows("a tenth of cars", cars, 10, False), rows("cars", cars, 1, False)
    ratios = {key: whole[key] / tenth[key] for key in ("seconds", "CPU seconds")}
    report("Ten times the reviews", [tenth, whole, {"corpus": "ratio"} | ratios])


if __name__ == "__main__":
    main()
