"""The time and memory of a fit: beside BERTopic, at ten times the size, and with a huge review.

Each fit has a process of its own. Its time includes imports, reading the file and embedding.
"""

import argparse
import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from benchmarks.measure import measure, report

if TYPE_CHECKING:
    from core.reviews import Corpus

Figures = dict[str, Any]

_APPS = Path("complaints/photo-apps/reviews.jsonl")
_CARS = Path("reviews/cars/reviews.jsonl")
_HUGE_REVIEW = 2_000_000  # characters


class Sample(NamedTuple):
    """Up to `size` reviews from all through a file, without their lists."""

    data: Path
    file: Path
    size: int
    with_huge_review: bool = False

    def read(self) -> "Corpus":
        from core import reviews

        corpus = reviews.read(self.data / self.file, columns={"pros": None, "cons": None})
        size = min(self.size, len(corpus))
        kept = [corpus.reviews[index * len(corpus) // size] for index in range(size)]
        if self.with_huge_review:
            with (self.data / _CARS).open("rb") as file:
                cars = reviews.read(b"".join(file.readlines(2 * _HUGE_REVIEW)))
            kept.append(reviews.Review("huge", " ".join(r.text for r in cars)[:_HUGE_REVIEW]))
        return replace(corpus, reviews=tuple(kept))


def with_gistbench(sample: Sample, method: str) -> Figures:
    started = time.perf_counter()
    from core import reviews  # here, so that the first draft is timed as a user waits for it

    corpus = sample.read()
    training = reviews.Training(corpus, reviews.Settings(method=method))
    training.clusters_at()
    first_draft = time.perf_counter() - started
    training.run()
    model = training.model()
    model.to_bytes()
    return {
        "reviews": len(corpus),
        "CPU seconds": time.process_time(),
        "first draft": first_draft,
        "clusters": len(model.clusters()),
    }


def with_bertopic(sample: Sample, clusters: int, again: bool) -> Figures:
    """UMAP compiles its kernels in each process, and ours are cached. So time a second fit too."""
    from benchmarks.reviews.grouping import new_bertopic
    from benchmarks.reviews.vectors import embed

    texts = [review.text for review in sample.read()]
    started = time.perf_counter()
    vectors = embed(texts)
    embedding = time.perf_counter() - started
    for _ in range(1 + again):
        started = time.perf_counter()
        topics, _ = new_bertopic(clusters, "en", seed=None).fit_transform(texts, vectors)
    fitting = time.perf_counter() - started
    figures = {"reviews": len(texts), "clusters": max(topics) + 1}
    return figures | {"seconds": embedding + fitting} if again else figures


def _row(name: str, job: Callable[..., Figures], *arguments: Any) -> Figures:
    run = measure(job, *arguments)
    return {"fit": name, "seconds": run.seconds, "MB": run.megabytes, **run.result}


def beside_bertopic(data: Path, method: str, scale: float) -> Iterator[Figures]:
    sample = Sample(data, _APPS, round(3000 * scale))
    yield (ours := _row(method, with_gistbench, sample, method))
    yield _row("BERTopic", with_bertopic, sample, ours["clusters"], False)
    yield _row("BERTopic, imported and compiled", with_bertopic, sample, ours["clusters"], True)


def ten_times(data: Path, method: str, scale: float) -> Iterator[Figures]:
    tenth, whole = (
        _row(method, with_gistbench, Sample(data, _CARS, round(size * scale)), method)
        for size in (3925, 39_250)
    )
    yield from (tenth, whole)
    yield {"fit": "ratio"} | {key: whole[key] / tenth[key] for key in ("seconds", "CPU seconds")}


def huge_review(data: Path, method: str, scale: float) -> Iterator[Figures]:
    sample = Sample(data, _APPS, round(3000 * scale))
    usual = _row(method, with_gistbench, sample, method)
    huge = _row("and one of 2 MB", with_gistbench, sample._replace(with_huge_review=True), method)
    cost = (huge["CPU seconds"] / usual["CPU seconds"] - 1) * usual["reviews"]
    yield from (usual, huge | {"costs as much as (reviews)": round(cost)})


PARTS = {"bertopic": beside_bertopic, "ten-times": ten_times, "huge-review": huge_review}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="folder with reviews/ and complaints/")
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=list(PARTS))
    parser.add_argument("--methods", nargs="+", default=["default"])
    parser.add_argument("--scale", type=float, default=1, help="the share of the reviews to take")
    asked = parser.parse_args()
    for method in asked.methods:
        # This compiles the kernels and fetches the encoder, which happens once on a machine.
        measure(with_gistbench, Sample(asked.data, _APPS, 200), method)
        for part in asked.parts:
            report(part, list(PARTS[part](asked.data, method, asked.scale)))


if __name__ == "__main__":
    main()
