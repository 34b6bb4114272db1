"""Summarize a site the size of the thesis's, without embeddings, beside scikit-learn.

The site has ten reviews a product. They are those of `cars`, repeated as often as needed.
"""

import argparse
import json
import tempfile
from collections.abc import Iterator
from itertools import cycle, islice
from pathlib import Path
from typing import Any

from benchmarks.measure import measure, report

_TRAINING_REVIEWS = 3000
_REVIEWS_A_PRODUCT = 10
_ROWS_A_CHUNK = 10_000


def write_site(source: Path, site: Path, size: int) -> None:
    lines = source.read_text(encoding="utf-8").splitlines()
    products = max(size // _REVIEWS_A_PRODUCT, 1)
    with site.open("w", encoding="utf-8") as file:
        for number, line in enumerate(islice(cycle(lines), size)):
            names = {"id": f"r{number}", "product": f"p{number % products}"}
            print(json.dumps(json.loads(line) | names), file=file)


def train(source: Path, model_file: Path) -> tuple[list[str], list[list[str]]]:
    """Saves a model, and gives the peer the same reviews with the clusters that they list."""
    from core import reviews
    from core.reviews._data.phrases import phrase_id

    corpus = reviews.Corpus(tuple(islice(reviews.stream(source), _TRAINING_REVIEWS)))
    model = reviews.fit(corpus, reviews.Settings.preset("quick", embeddings=False))
    model.save(model_file)
    homes = model.phrases().dropna(subset="cluster").set_index("id")["cluster"].to_dict()
    listed = [[homes[p] for p in map(phrase_id, r.keyphrases) if p in homes] for r in corpus]
    return [review.text for review in corpus], listed


def with_gistbench(model_file: Path, site: Path) -> int:
    from core import reviews

    summary = reviews.load(model_file).summarize(reviews.stream(site))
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


def with_scikit_learn(pipeline: Any, site: Path) -> int:
    """Shares only: the peer gives no evidence and no intervals."""
    import pandas as pd

    def counts() -> Iterator[pd.DataFrame]:
        for chunk in pd.read_json(site, lines=True, chunksize=_ROWS_A_CHUNK):
            found = pd.DataFrame(pipeline.predict(chunk["text"].fillna("")), chunk["product"])
            yield found.astype("int16").groupby(level=0).sum()

    return int((pd.concat(counts()).groupby(level=0).sum() > 0).sum().sum())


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
        peer = fit_peer(*train(source, model_file))
        runs = {
            "Gistbench": measure(with_gistbench, model_file, site),
            "TF-IDF and logistic regression, no evidence": measure(with_scikit_learn, peer, site),
        }
    rows = [
        {
            "method": method,
            "seconds": run.seconds,
            "reviews a second": options.reviews / run.seconds,
            "peak MB": run.megabytes,
            "properties of products": f"{run.result:,}",
        }
        for method, run in runs.items()
    ]
    report(f"Summaries of {options.reviews:,} reviews", rows)


if __name__ == "__main__":
    main()
