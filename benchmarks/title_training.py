"""How long `hd` takes to learn a book, with the thesis's 50 and 200 passes."""

import time
from pathlib import Path

from benchmarks.measure import data_folder, measure, report
from core import samples, toc


def train_hd(path: Path) -> dict[str, object]:
    toc.train(samples.book(), method="hd", iterations=1)  # compiles the searches, once
    book = toc.read(path)
    wall, processor = time.perf_counter(), time.process_time()
    toc.train(book, method="hd")
    return {
        "titles": sum(1 for _ in book.walk()) - 1,
        "seconds": time.perf_counter() - wall,
        "CPU seconds": time.process_time() - processor,
    }


def main() -> None:
    books = data_folder(__doc__) / "books" / "train"
    rows = []
    for name in ("openstax-economics", "cp-algorithms"):
        run = measure(train_hd, books / f"{name}.json")
        rows.append({"book": name, **run.result, "peak MB": run.megabytes})
    report("Training hd", rows)


if __name__ == "__main__":
    main()
