import json
import os
import signal
from contextlib import contextmanager
from pathlib import Path
from types import SimpleNamespace
from typing import NamedTuple

import pytest
from hypothesis import settings

from core import reviews, samples
from core.cli import main
from core.reviews._methods.clauses.matcher import find_matcher
from core.text import embeddings
from tests.endpoint import KEY, Endpoint

settings.register_profile("seeded", derandomize=True, database=None, deadline=None, max_examples=60)
settings.load_profile("seeded")

# A shell starts a background job with Ctrl-C ignored, and some tests press it.
signal.signal(signal.SIGINT, signal.default_int_handler)

# Set for the whole run, so that fixtures of any scope and child processes stay offline too.
USERS_EMBEDDING_SETTING = os.environ.setdefault(
    "GISTBENCH_TEST_EMBEDDINGS", os.environ.get(embeddings.SETTING, "")
)
os.environ[embeddings.SETTING] = "off"
WRITER_SETTING = "GISTBENCH_TITLE_WRITER"
os.environ[WRITER_SETTING] = "off"
for _name in ("ENDPOINT", "ENDPOINT_KEY", "LANGUAGE_MODEL"):
    os.environ.pop(f"GISTBENCH_{_name}", None)

_FITS = {}


@pytest.fixture
def endpoint(monkeypatch, tmp_path):
    """A mock of a language model's server, with an empty cache of answers."""
    monkeypatch.setattr("platformdirs.user_cache_path", lambda name: tmp_path / "cache")
    with Endpoint() as server:
        yield server


@pytest.fixture
def configured_endpoint(endpoint, monkeypatch):
    monkeypatch.setenv("GISTBENCH_ENDPOINT", endpoint.url)
    monkeypatch.setenv("GISTBENCH_LANGUAGE_MODEL", "mock")
    monkeypatch.setenv("GISTBENCH_ENDPOINT_KEY", KEY)
    return endpoint


@pytest.fixture
def encoder(monkeypatch):
    """Turns embeddings on for one test."""
    monkeypatch.setenv(embeddings.SETTING, USERS_EMBEDDING_SETTING)
    found, warnings = embeddings.find_encoder(True)
    if found is None:
        pytest.skip(warnings[0])
    return found


@pytest.fixture(scope="session")
def embeddings_on():
    """`with embeddings_on():` gives the default its encoder, in a fixture of any scope."""

    @contextmanager
    def turned_on():
        with pytest.MonkeyPatch.context() as patch:
            patch.setenv(embeddings.SETTING, USERS_EMBEDDING_SETTING)
            found, warnings = find_matcher("english")
            if found is None:
                pytest.skip(warnings[0])
            yield found

    return turned_on


@pytest.fixture(scope="module")
def matcher(embeddings_on):
    """Keeps embeddings on until the module ends. Name it in a module's `pytestmark`."""
    with embeddings_on() as found:
        yield found


@pytest.fixture(scope="session")
def fit_restaurants(embeddings_on):
    """Fits the default to the sample. What reads with the model needs `matcher` too."""

    def fit(**options):
        with embeddings_on():
            quick = reviews.Settings.preset("quick", chains=1)
            return reviews.fit(samples.restaurants(), quick, **options)

    return fit


@pytest.fixture(scope="session")
def fitted_to_restaurants(fit_restaurants):
    return fit_restaurants()


@pytest.fixture(scope="module")
def restaurant_model(fitted_to_restaurants, matcher):
    return fitted_to_restaurants


@pytest.fixture
def remember_fits(monkeypatch):
    """For examples, which fit the same sample again and again. A model never changes."""
    really_fit = reviews.fit

    def fit(corpus, settings=None, *, progress=None, **options):
        given = {name: value for name, value in options.items() if value is not None}
        key = repr((list(corpus), settings or reviews.Settings(), given))
        if key not in _FITS:
            _FITS[key] = really_fit(corpus, settings, progress=progress, **options)
        return _FITS[key]

    monkeypatch.setattr(reviews, "fit", fit)


@pytest.fixture
def writer(monkeypatch, tmp_path):
    """A stand-in for the title writer's network. Set its `answer`, and read its `digests`."""
    from core.toc._methods.writer import local

    def headings(digest, length):
        stand_in.digests.append(digest)
        stand_in.lengths.append(length)
        return stand_in.answer(digest)

    stand_in = SimpleNamespace(answer=lambda digest: [], digests=[], lengths=[], headings=headings)
    monkeypatch.setenv(WRITER_SETTING, str(tmp_path))
    monkeypatch.setattr("platformdirs.user_cache_path", lambda name: tmp_path / "cache")
    monkeypatch.setattr(local, "_prepared", lambda progress: tmp_path)
    monkeypatch.setattr(local, "_opened", lambda folder: stand_in)
    return stand_in


@pytest.fixture(scope="session")
def real_data():
    folder = Path(__file__).resolve().parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("the real corpora are not in ../shared/data")
    return folder


class Outcome(NamedTuple):
    code: int
    out: str
    err: str

    @property
    def json(self):
        assert self.code == 0, self.err
        return json.loads(self.out)


@pytest.fixture
def gistbench(capsys):
    """Runs the command line in this process."""

    def run(*arguments):
        with pytest.raises(SystemExit) as ending:
            main([str(argument) for argument in arguments])
        return Outcome(ending.value.code or 0, *capsys.readouterr())

    return run


@pytest.fixture
def toy_method(monkeypatch):
    """Adds the review method "toy" for one test."""
    from tests.reviews.toy_method import ROW

    monkeypatch.setitem(reviews.METHODS, "toy", ROW)
