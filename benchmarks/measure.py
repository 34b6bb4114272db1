"""What the benchmarks share: a fresh process for each measurement, and the report."""

import argparse
import platform
import resource
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from typing import Any, NamedTuple

from core._files import MEGABYTE
from core._progress import available_cores


class Measurement(NamedTuple):
    seconds: float
    megabytes: float
    result: Any


def measure(job: Callable[..., Any], *arguments: Any) -> Measurement:
    """Run a module-level function in a new process, so that the peak memory is its own."""
    with ProcessPoolExecutor(1, mp_context=get_context("spawn")) as pool:
        return pool.submit(_timed, job, *arguments).result()


def _timed(job: Callable[..., Any], *arguments: Any) -> Measurement:
    start = time.perf_counter()
    result = job(*arguments)
    return Measurement(time.perf_counter() - start, _peak_bytes() / MEGABYTE, result)


def _peak_bytes() -> int:
    status = Path("/proc/self/status")
    if status.exists():  # on Linux a child's rusage starts from its parent's peak
        return int(status.read_text().partition("VmHWM:")[2].split()[0]) * 1024
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss


def data_folder(description: str | None) -> Path:
    """The benchmark's one argument."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("data", type=Path, help="folder with reviews/, books/ and transcripts/")
    folder: Path = parser.parse_args().data
    if not folder.is_dir():
        parser.error(f"{folder} is not a folder")
    return folder


def report(title: str, rows: Sequence[Mapping[str, object]]) -> None:
    """Print a Markdown table, and the machine that it was measured on."""
    headers = list(dict.fromkeys(header for row in rows for header in row))
    lines = [headers, ["---"] * len(headers)]
    lines += [[_cell(row.get(header, "")) for header in headers] for row in rows]
    machine = f"{available_cores()} {platform.machine()} cores, Python {platform.python_version()}"
    print(f"\n{title} ({machine})\n", *(f"| {' | '.join(line)} |" for line in lines), sep="\n")
    sys.stdout.flush()


def _cell(value: object) -> str:
    if not isinstance(value, float):
        return str(value)
    return f"{value:,.{3 if abs(value) < 1 else 1 if abs(value) < 100 else 0}f}"
