"""Summarize a site the size of the thesis's, with drivers and trends, beside scikit-learn.

The site has ten reviews a product. They are those of `cars`, repeated as often as needed, with
random ratings and dates. Gistbench is fitted with its encoder, and reads with the quick reader.
"""

import argparse
import datetime
import json
import os
import random
import tempfile
import threading
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import cycle, islice
from pathlib import Path
from typing import Any

from benchmarks.measure import measure, report
from core._files import MEGABYTE
from core._progress import available_cores

_TRAINING_REVIEWS = 3000
_REVIEWS_A_PRODUCT = 10
_ROWS_A_CHUNK = 10_000
_SECONDS_BETWEEN_LOOKS = 0.5


def write_site(source: Path, site: Path, size: int) -> None:
    lines, draw = source.read_text(encoding="utf-8").splitlines(), random.Random(0)
    products = max(size // _REVIEWS_A_PRODUCT, 1)
    with site.open("w", encoding="utf-8") as file:
        for number, line in enumerate(islice(cycle(lines), size)):
            day = datetime.date(2023, 1, 1) + datetime.timedelta(draw.randrange(730))
            added = {"id": f"r{number}", "product": f"p{number % products}"}
            about = {"rating": draw.randint(1, 5), "date": day.isoformat()}
            print(json.dumps(json.loads(line) | added | about), file=file)


def train(source: Path, size: int, model_file: Path) -> tuple[list[str], list[list[str]]]:
    """Saves a model, and gives the peer the same reviews with the clusters that they list."""
    from core import reviews

    corpus = reviews.Corpus(tuple(islice(reviews.stream(source), size)))
    model = reviews.fit(corpus, reviews.Settings.preset("quick"))
    if not model.embeddings:
        raise SystemExit(" ".join(["The default needs its encoder.", *model.warnings]))
    model.save(model_file)
    homes = model.phrases().dropna(subset="cluster").set_index("id")["cluster"].to_dict()
    listed = [[homes[p.id] for p in r.keyphrases if p.id in homes] for r in corpus]
    return [review.text for review in corpus], listed


def with_gistbench(model_file: Path, site: Path, lists: bool = True) -> int:
    from core import reviews

    stream = reviews.stream(site, columns={} if lists else {"pros": None})
    summary = reviews.load(model_file).without_embeddings().summarize(stream)
    summary.drivers()
    summary.trends()
    return len(summary.to_frame())


def fit_peer(texts: list[str], listed: list[list[str]]) -> Any:
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.linear_model import LogisticRegression
    from sklearn.multiclass import OneVsRestClassifier
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import MultiLabelBinarizer

    classifier = OneVsRestClassifier(LogisticRegression(class_weight="balanced"))
    pipeline = make_pipeline(TfidfVectorizer(min_df=2), classifier)
    return pipeline.fit(texts, MultiLabelBinarizer().fit_transform(listed))


def _chunks(site: Path) -> Iterator[list[str]]:
    with site.open(encoding="utf-8") as file:
        while lines := list(islice(file, _ROWS_A_CHUNK)):
            yield lines


def _count(pipeline: Any, lines: list[str]) -> Any:
    import pandas as pd

    rows = list(map(json.loads, lines))
    found = pipeline.predict([row.get("text") or "" for row in rows]).astype("int16")
    return pd.DataFrame(found, [row["product"] for row in rows]).groupby(level=0).sum()


def with_scikit_learn(pipeline: Any, site: Path, cores: int) -> int:
    """Shares only: the peer gives no evidence, intervals, drivers or trends."""
    import pandas as pd
    from joblib import Parallel, delayed
    from joblib.externals.loky import get_reusable_executor

    counts = Parallel(cores)(delayed(_count)(pipeline, lines) for lines in _chunks(site))
    get_reusable_executor(reuse=True).shutdown()
    return int((pd.concat(counts).groupby(level=0).sum() > 0).sum().sum())


def parsing_alone(site: Path) -> int:
    for lines in _chunks(site):
        list(map(json.loads, lines))
    return 0


def with_workers(job: Callable[..., int], *arguments: Any) -> tuple[int, float, float]:
    """The job's result, the CPU seconds of it and its workers, and the peak MB of them all."""
    import psutil

    peak, done = 0, threading.Event()

    def watch() -> None:
        nonlocal peak
        while not done.wait(_SECONDS_BETWEEN_LOOKS):
            with suppress(psutil.NoSuchProcess):
                family = [psutil.Process(), *psutil.Process().children(recursive=True)]
                peak = max(peak, sum(process.memory_info().rss for process in family))

    threading.Thread(target=watch, daemon=True).start()
    result = job(*arguments)
    done.set()
    return result, sum(os.times()[:4]), peak / MEGABYTE


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="folder with reviews/cars/reviews.jsonl")
    parser.add_argument("--reviews", type=int, default=500_000, help="the size of the site")
    options = parser.parse_args()
    source = options.data / "reviews" / "cars" / "reviews.jsonl"
    if not source.is_file():
        parser.error(f"there is no {source}")
    with tempfile.TemporaryDirectory() as folder:
        site, model_file = Path(folder, "site.jsonl"), Path(folder, "cars.model")
        write_site(source, site, options.reviews)
        peer = fit_peer(*train(source, min(options.reviews, _TRAINING_REVIEWS), model_file))
        jobs: dict[str, tuple[Any, ...]] = {
            "Gistbench, by the quick reader": (with_gistbench, model_file, site),
            "The same with no lists, as the peer reads": (with_gistbench, model_file, site, False),
            "TF-IDF and logistic regression, one core": (with_scikit_learn, peer, site, 1),
            "The same on every core": (with_scikit_learn, peer, site, available_cores()),
            "Parsing the JSON alone": (parsing_alone, site),
        }
        runs = {method: measure(with_workers, *job) for method, job in jobs.items()}
    rows = [
        {
            "method": method,
            "seconds": run.seconds,
            "CPU seconds": run.result[1],
            "peak MB, all processes": max(run.megabytes, run.result[2]),
            "properties of products": f"{run.result[0]:,}",
        }
        for method, run in runs.items()
    ]
    report(f"Summaries of {options.reviews:,} reviews", rows)


if __name__ == "__main__":
    # By its own name, as the peer's workers cannot find a function of `__main__`.
    from benchmarks import review_summaries

    review_summaries.main()
