"""A server on loopback that answers chat completions as it is told to."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple

from core import LanguageModel
from core.text.language_model import Client

KEY = "sk-test-0123456789"


def completion(text, finish_reason="stop", **more):
    message = {"role": "assistant", "content": text, **more}
    return 200, {"choices": [{"index": 0, "message": message, "finish_reason": finish_reason}]}, {}


def refusal(status, message="No.", **headers):
    return status, {"error": {"message": message}}, {"retry-after-ms": "1"} | headers


class Endpoint(ThreadingHTTPServer):
    """It gives the `replies` in turn, and then what `answer` makes of the last message."""

    def __init__(self, socks=False):
        super().__init__(("127.0.0.1", 0), _SocksHandler if socks else _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.requests, self.replies, self.answer = [], [], lambda text: "An answer"
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def model(self, **options):
        return LanguageModel("mock", self.url, **options)

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        server, asked = (
            self.server,
            json.loads(self.rfile.read(int(self.headers["content-length"]))),
        )
        server.requests.append(asked | {"path": self.path, "headers": self.headers})
        reply = (
            server.replies.pop(0)
            if server.replies
            else server.answer(asked["messages"][-1]["content"])
        )
        if reply is None:
            self.rfile.read()  # silent, until the client gives up
            return
        status, body, headers = completion(reply) if isinstance(reply, str) else reply
        content = body.encode() if isinstance(body, str) else json.dumps(body).encode()
        self.send_response(status)
        about = {"content-type": "application/json", "content-length": len(content)}
        for name, value in (about | headers).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *_):
        pass


class _SocksHandler(_Handler):
    """A SOCKS5 proxy that connects to nothing, and answers in the host's place."""

    def handle(self):
        self.rfile.read(self.rfile.read(2)[1])  # the ways to sign in
        self.wfile.write(b"\5\0")
        self.rfile.read(self.rfile.read(5)[4] + 2)  # the host's name and port
        self.wfile.write(b"\5\0\0\1" + bytes(6))
        super().handle()


class Answers(NamedTuple):
    lines: list[list[str]]  # for each text
    failure: str | None


def ask(model, *texts):
    with Client(model) as client:
        return Answers([client.ask([("user", text)]) for text in texts], client.failure)
