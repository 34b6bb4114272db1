"""From a file to its report: beside BERTopic, at ten times the size, and with a huge review.

Gistbench is timed by its commands `fit` and `summarize`, imports and all.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from benchmarks.measure import measure, report
from core._files import MEGABYTE

Figures = dict[str, Any]

_APPS = Path("complaints/photo-apps/reviews.jsonl")
_CARS = Path("reviews/cars/reviews.jsonl")
_HUGE_REVIEW = 2_000_000  # characters
_RSS_UNIT = 1 if sys.platform == "darwin" else 1024  # bytes


class Bench(NamedTuple):
    data: Path
    scratch: Path
    scale: float
    code: Path  # the folder that holds `core`

    def sample(self, source: Path, size: int, *more: Figures) -> Path:
        """A file of reviews from all through the source, without their lists."""
        lines = (self.data / source).read_bytes().splitlines()
        size = min(round(size * self.scale), len(lines))
        records = [json.loads(lines[index * len(lines) // size]) for index in range(size)]
        file = self.scratch / "reviews.jsonl"
        with file.open("w", encoding="utf-8") as out:
            for record in (*records, *more):
                kept = {key: record[key] for key in record if key not in ("pros", "cons")}
                print(json.dumps(kept), file=out)
        return file

    def to_report(self, name: str, file: Path) -> Figures:
        model, page = self.scratch / "fitted.model", self.scratch / "report.html"
        fit = self._command("fit", file, "--out", model)
        summarize = self._command("summarize", model, file, "--out", page)
        return {
            "run": name,
            "reviews": len(file.read_bytes().splitlines()),
            "seconds": fit["seconds"] + summarize["seconds"],
            "of which fit": fit["seconds"],
            "CPU seconds": fit["CPU seconds"] + summarize["CPU seconds"],
            "peak MB": max(fit["peak MB"], summarize["peak MB"]),
        }

    def _command(self, *arguments: str | Path) -> Figures:
        """On Linux a child's peak starts from its parent's, so this process imports little."""
        command = [sys.executable, "-m", "core", "reviews", *arguments]
        started = time.perf_counter()
        with subprocess.Popen(
            command, cwd=self.code, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True
        ) as process:
            told = "".join(process.stderr or ())
            _, status, usage = os.wait4(process.pid, 0)
        if status or "words alone" in told:
            raise SystemExit(f"`{arguments[0]}` failed, or had no encoder:\n{told}")
        return {
            "seconds": time.perf_counter() - started,
            "CPU seconds": usage.ru_utime + usage.ru_stime,
            "peak MB": usage.ru_maxrss * _RSS_UNIT / MEGABYTE,
        }


def with_bertopic(file: Path) -> Sequence[Figures]:
    """On whole reviews, with its usual encoder in our faster runtime. It writes no report.

    UMAP compiles its kernels in each process, and ours are cached. So a second fit is timed too.
    """
    started, cpu = time.perf_counter(), time.process_time()
    from benchmarks.reviews.grouping import new_bertopic
    from core.text.embeddings import find_encoder

    encoder, warnings = find_encoder(True)
    if encoder is None:
        raise SystemExit(warnings[0])
    rows = []
    for name in ("BERTopic", "BERTopic, warm: imported, loaded and compiled"):
        texts = [json.loads(line)["text"] for line in file.read_bytes().splitlines()]
        new_bertopic(None, "en", None).fit_transform(texts, encoder.encode(texts, batch_size=32))
        seconds, used = time.perf_counter() - started, time.process_time() - cpu
        rows.append({"run": name, "reviews": len(texts), "seconds": seconds, "CPU seconds": used})
        started, cpu = time.perf_counter(), time.process_time()
    return rows


def usual(bench: Bench) -> Iterator[Figures]:
    yield bench.to_report("Gistbench", bench.sample(_APPS, 3000))


def bertopic(bench: Bench) -> Iterator[Figures]:
    run = measure(with_bertopic, bench.sample(_APPS, 3000))
    yield from (row | {"peak MB": run.megabytes} for row in run.result)


def ten_times(bench: Bench) -> Iterator[Figures]:
    for size in (3925, 39_250):
        yield bench.to_report("Gistbench, on cars", bench.sample(_CARS, size))


def huge_review(bench: Bench) -> Iterator[Figures]:
    with (bench.data / _CARS).open("rb") as file:
        texts = [json.loads(line).get("text") or "" for line in file.readlines(2 * _HUGE_REVIEW)]
    huge = {"id": "huge", "text": " ".join(texts)[: round(_HUGE_REVIEW * bench.scale)]}
    name = f"Gistbench, with one review of {len(huge['text']):,} characters"
    yield bench.to_report(name, bench.sample(_APPS, 3000, huge))


PARTS = {"usual": usual, "bertopic": bertopic, "huge-review": huge_review, "ten-times": ten_times}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="folder with reviews/ and complaints/")
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=list(PARTS))
    parser.add_argument("--scale", type=float, default=1, help="the share of the reviews to take")
    parser.add_argument(
        "--code", type=Path, default=Path(__file__).parents[1], help="another release's folder"
    )
    asked = parser.parse_args()
    for file in (asked.data / _APPS, asked.data / _CARS, asked.code / "core" / "__main__.py"):
        if not file.is_file():
            parser.error(f"there is no {file}")
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(asked.data, Path(scratch), asked.scale, asked.code)
        if asked.parts != ["bertopic"]:
            # This compiles the kernels and fetches the encoder, which happens once on a machine.
            bench.to_report("", bench._replace(scale=1).sample(_APPS, 100))
        report("From a file to its report", [r for p in asked.parts for r in PARTS[p](bench)])


if __name__ == "__main__":
    main()
