"""Against llama.cpp's own server. GISTBENCH_TEST_GGUF names a small chat model's file."""

import os
import shutil
import socket
import subprocess
import time
from contextlib import suppress
from urllib.request import ProxyHandler, build_opener

import pytest

from core import LanguageModel, reviews, samples, toc
from tests.endpoint import KEY, ask


@pytest.fixture(scope="module")
def url():
    program, weights = shutil.which("llama-server"), os.environ.get("GISTBENCH_TEST_GGUF")
    if not program or not weights:
        pytest.skip("it needs llama-server on the path, and a chat model in GISTBENCH_TEST_GGUF")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    options = f"--host 127.0.0.1 --port {port} --api-key {KEY} -c 2048 -np 1 -t 1 --log-disable"
    with subprocess.Popen([program, "--model", weights, *options.split()]) as server:
        try:
            for _ in range(300):
                assert server.poll() is None, "llama-server ended"
                with suppress(OSError):
                    build_opener(ProxyHandler({})).open(f"http://127.0.0.1:{port}/health").close()
                    break
                time.sleep(1)
            yield f"http://127.0.0.1:{port}/v1"
        finally:
            server.kill()


def small(url, key=KEY):
    return LanguageModel("small", url, key=key, cache=False, timeout=300)


def test_it_proposes_titles(url):
    leaves = [node for _, node in samples.book().walk() if not node.children]
    contents = toc.generate(toc.Node(children=tuple(leaves[:4])), language_model=small(url))
    assert "small" in set(contents.to_frame()["origin"])
    assert not any("own stays" in warning for warning in contents.warnings)


def test_it_answers_for_labels(url, model):
    labels = reviews.propose_labels(model, small(url), keep=set(model.clusters()["id"][2:]))
    assert labels.warnings == ()
    assert "no answer" not in set(labels.table["reason"])


def test_a_wrong_key_and_too_long_a_text_are_named(url):
    assert "refused the key" in ask(small(url, "wrong"), "Hello").failure
    assert "context size" in ask(small(url), "word " * 3000).failure
