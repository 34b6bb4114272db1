"""Downloads, from a mock of the hub on loopback."""

import hashlib
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from huggingface_hub import constants

from core import StoppedError
from core._progress import stoppable
from core.text.hub import DownloadError, HubModel, _downloading

MODEL = HubModel("toy/model", "a" * 40, ("onnx/net.onnx", "words.json"), "toy model", 1)


class Hub(BaseHTTPRequestHandler):
    def do_HEAD(self):
        self.server.requests += 1
        time.sleep(self.server.delay)
        self.send_response(self.server.status)
        self.send_header("x-repo-commit", MODEL.revision)
        self.send_header("etag", hashlib.sha1(self.path.encode()).hexdigest())
        self.send_header("content-length", len(self.path))
        self.send_header("x-xet-hash", "b" * 64)
        self.send_header("x-xet-refresh-route", f"{constants.ENDPOINT}/xet-token")
        self.end_headers()

    def do_GET(self):
        self.do_HEAD()
        self.wfile.write(self.path.encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def hub(monkeypatch, tmp_path):
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        server.requests, server.delay, server.status = 0, 0, 200
        url = f"http://127.0.0.1:{server.server_port}"
        template = url + "/{repo_id}/resolve/{revision}/{filename}"
        monkeypatch.setattr(constants, "ENDPOINT", url)
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
        monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "cache"))
        monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
        monkeypatch.setattr(constants, "HF_HUB_DISABLE_XET", False)
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def test_the_pinned_files_are_downloaded_once(hub):
    assert MODEL.cached() is None
    folder, requests = MODEL.folder(), hub.requests
    for name in MODEL.files:
        assert (folder / name).read_text() == f"/toy/model/resolve/{MODEL.revision}/{name}"
    assert (MODEL.folder(), hub.requests) == (folder, requests)


def test_the_clients_own_setting_says_how_long_to_wait(hub, monkeypatch):
    hub.delay = 0.2
    monkeypatch.setattr(constants, "HF_HUB_ETAG_TIMEOUT", 0.02)
    with pytest.raises(DownloadError, match="slower than HF_HUB_ETAG_TIMEOUT"):
        MODEL.folder()
    monkeypatch.setattr(constants, "HF_HUB_ETAG_TIMEOUT", 60)
    assert MODEL.folder().is_dir()


@pytest.mark.parametrize("status", [403, 404, 503])
def test_a_refusal_is_named(status, hub):
    hub.status = status
    with pytest.raises(DownloadError, match=f"toy/model .* HTTP status {status}"):
        MODEL.folder()


def test_offline_mode_is_named_and_sends_nothing(hub, monkeypatch):
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    with pytest.raises(DownloadError, match="HF_HUB_OFFLINE"):
        MODEL.folder()
    assert hub.requests == 0


def test_a_cache_that_cannot_be_written_is_named(hub, tmp_path):
    (tmp_path / "cache").write_text("a file in the folder's place")
    with pytest.raises(DownloadError, match="cache cannot be written"):
        MODEL.folder()


def test_a_stop_is_no_failure(hub):
    (stop := threading.Event()).set()
    with pytest.raises(StoppedError):
        MODEL.folder(stoppable(print, stop))


def test_a_stop_ends_the_transfer_of_a_file_that_the_hub_offers_by_xet(hub, monkeypatch):
    monkeypatch.setattr(constants, "DOWNLOAD_CHUNK_SIZE", 8)
    stop, reported = threading.Event(), []

    def stop_once_begun(task, done, total):
        if done:
            reported.append(done)
            stop.set()

    with pytest.raises(StoppedError):
        MODEL.folder(stoppable(stop_once_begun, stop))
    assert (reported, MODEL.cached(), constants.HF_HUB_DISABLE_XET) == ([8], None, False)


def test_the_wait_for_another_download_can_be_stopped(hub):
    (stop := threading.Event()).set()
    with _downloading, pytest.raises(StoppedError):
        MODEL.folder(stoppable(print, stop))
