"""The thesis's two experiments, on the corpora and books that are nearest to its own."""

from pathlib import Path

from benchmarks.measure import data_folder, report
from core import reviews, toc


def report_reviews(folder: Path) -> None:
    evaluation = reviews.evaluate(
        reviews.read(folder / "train.jsonl"),
        methods=["dtm", "pca", "gtm", "default"],
        gold_clusters=reviews.read_clusters(folder / "phrases.tsv"),
        test=reviews.read(folder / "test.jsonl"),
    )
    table = evaluation.scores.query("table == '3.2'")
    columns = ["reference", "method", "recall", "precision", "f_score", "auc"]
    report(f"Table 3.2 on {folder.name}", table[columns].to_dict("records"))
    report(f"The models of {folder.name}", evaluation.models.to_dict("records"))


def report_titles(path: Path) -> None:
    evaluation = toc.evaluate(toc.read(path), method=["hd", "fd", "hg", "fg", "keyword"])
    report(f"Table 4.3 on {path.stem}", evaluation.scores.to_dict("records"))
    report("Its sign tests", evaluation.sign_tests.to_dict("records"))


def main() -> None:
    data = data_folder(__doc__)
    for corpus in ("hotels", "phones"):
        report_reviews(data / "reviews" / corpus)
    for book in ("cp-algorithms", "openstax-economics"):
        report_titles(data / "books" / "train" / f"{book}.json")


if __name__ == "__main__":
    main()
