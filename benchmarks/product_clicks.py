"""How long the server takes over a click on the Products page, for the 6,000 reviews of `rides`."""

import os
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from streamlit.testing.v1 import AppTest

from benchmarks.measure import data_folder, report
from core import reviews
from core._files import WORKBENCH
from core.workspace.corpora import add_corpus
from core.workspace.runs import add_model
from pages.common import workspace

_VIEWS = ("Pros and cons", "Rating", "Trends", "Compare", "Unexplained", "Findings")
_PATIENCE = 600  # seconds


def clicks(corpus: reviews.Corpus, model: reviews.Model) -> Iterator[dict[str, object]]:
    add_model(add_corpus(workspace(), corpus), model, "Run")
    app = AppTest.from_file(str(WORKBENCH / "app.py"), default_timeout=_PATIENCE).run()
    app.switch_page("pages/products.py").run()
    for job in workspace().jobs.running():
        job.wait()
    app.run()

    def timed(click: str, view: str) -> dict[str, object]:
        app.session_state["products_view"] = app.query_params["products_view"] = view
        start, cpu = time.perf_counter(), time.process_time()
        if app.run().exception:
            raise RuntimeError(app.exception[0].message)
        return {
            "click": click,
            "seconds": time.perf_counter() - start,
            "CPU seconds": time.process_time() - cpu,
        }

    for view in _VIEWS:
        yield timed(f"Open {view}", view)
    app.select_slider[0].set_range(1.0, 4.0)
    yield timed("Change the filter", "Findings")
    timed("", "Your properties")
    for words in ("no refund was given", "the driver cancelled"):
        app.text_input(key="own_name").set_value(words)
        yield timed(f"Try “{words}” as a property", "Your properties")


def main(data: Path) -> None:
    corpus = reviews.read(data / "complaints" / "rides" / "reviews.jsonl")
    model = reviews.fit(corpus)
    with tempfile.TemporaryDirectory() as folder:
        os.environ["GISTBENCH_WORKSPACE"] = folder
        report("Clicks on Products, with no browser", list(clicks(corpus, model)))


if __name__ == "__main__":
    main(data_folder(__doc__))
