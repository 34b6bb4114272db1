import logging
import os

import pytest

from core import InputError, LanguageModel
from core.text.language_model import Client, Usage
from tests.endpoint import KEY, Endpoint, ask, completion, refusal


def asked(model, *texts):
    return ask(model, *texts or ["Name it."])


@pytest.mark.parametrize(
    ("reply", "lines"),
    [
        (
            'Here are some:\n\n1. **Disc brakes**\n2) "Rim brakes".\n- Rim brakes',
            ["Disc brakes", "Rim brakes"],
        ),
        ("<think>Hmm.\nWell.</think>\n3D printing", ["3D printing"]),
        ("Hmm.\nWell.\n</think>\n\n3D printing", ["3D printing"]),
        ("[THINK]Hmm.\nWell.[/THINK]3D printing", ["3D printing"]),
        (completion([{"type": "thinking"}, {"type": "text", "text": "Gears"}]), ["Gears"]),
    ],
)
def test_an_answer_becomes_its_items(reply, lines, endpoint):
    endpoint.replies = [reply]
    assert asked(endpoint.model()) == ([lines], None)
    assert endpoint.requests[0]["path"] == "/v1/chat/completions"


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (completion(None), "empty answer"),
        (completion("Hmm.</think>"), "empty answer"),
        (completion("\x1b[2Jgone\n\ud800"), "no short line"),
        (completion("Disc brakes\nRim", "content_filter"), "content filter"),
        (completion(None, refusal="Not that."), "refused to answer (Not that.)"),
        (completion("Let me see.\nWell,", "length"), "ran out of tokens"),
        (completion("Rim brakes\nGears\nRim brakes", "length"), "repeated itself"),
        ((200, {"error": {"message": "Flagged"}}, {}), "failed (Flagged)"),
        ((400, {"error": "Too long"}, {}), "HTTP 400: Too long"),
    ],
)
def test_no_answer_has_a_reason_and_is_not_cached(reply, cause, endpoint):
    endpoint.answer = lambda text: reply if text == "a" else "An answer"
    answers = asked(endpoint.model(), "a", "b")
    assert answers.lines == [[], ["An answer"]]
    assert cause in answers.failure
    endpoint.answer = lambda text: "Now"
    assert asked(endpoint.model(), "a") == ([["Now"]], None)


def test_a_reply_that_is_cut_short_counts_once_the_model_is_known_not_to_reason(endpoint):
    cut_short = completion("Disc brakes\nRim bra", "length")
    endpoint.replies = [cut_short, "Gears", cut_short]
    assert asked(endpoint.model(), "a", "b") == ([["Gears"], ["Disc brakes"]], None)


def test_no_question_is_asked_twice_unless_the_cache_is_off(endpoint):
    assert asked(endpoint.model(), "a", "b") == asked(endpoint.model(), "a", "b")
    assert len(endpoint.requests) == 2
    asked(endpoint.model(cache=False), "a")
    asked(LanguageModel("another", endpoint.url), "a")
    assert len(endpoint.requests) == 4


def test_rate_limits_and_server_errors_are_tried_again(endpoint):
    endpoint.replies = [refusal(429), refusal(503)]
    assert asked(endpoint.model()) == ([["An answer"]], None)


@pytest.mark.parametrize(
    ("reply", "requests", "cause"),
    [
        (refusal(401), 1, "refused a request with no key"),
        (refusal(404, "No such model"), 1, "HTTP 404: No such model"),
        (refusal(429), 3, "rate limit or quota"),
        (refusal(429, **{"retry-after-ms": "3600000"}), 1, "rate limit or quota"),
        (refusal(500), 3, "HTTP 500"),
        (refusal(400, "Too long"), 3, "Too long"),
        ((200, "<html>", {}), 1, "no chat completion"),
        ((200, {"choices": []}, {}), 1, "no chat completion"),
        (None, 3, "did not answer within"),
    ],
)
def test_a_failure_is_named_and_ends_the_asking(reply, requests, cause, endpoint):
    endpoint.answer = lambda text: reply
    answers = asked(endpoint.model(timeout=30 if reply else 0.3), *"abcde")
    assert (answers.lines, len(endpoint.requests)) == ([[]] * 5, requests)
    assert cause in answers.failure


def test_one_refused_text_does_not_end_the_asking(endpoint):
    endpoint.replies = [refusal(400, "Too long")]
    assert asked(endpoint.model(), "a", "b").lines == [[], ["An answer"]]


def test_with_the_server_gone_the_cache_still_answers(endpoint):
    with Endpoint() as server:
        asked(server.model(), "b")
    answers = asked(server.model(), "a", "b")
    assert answers.lines == [[], ["An answer"]]
    assert "could not be reached" in answers.failure


@pytest.mark.parametrize(
    "reply",
    [
        refusal(400, "Unsupported parameter: 'max_tokens'"),
        completion("<think>So", "length"),
        completion("Let me see.\nThe user wants", "length"),
    ],
)
def test_a_model_that_reasons_is_asked_without_limits(reply, endpoint):
    endpoint.replies = [reply, "Let me see.\n</think>An answer"]
    assert asked(endpoint.model(), "a", "b") == ([["An answer"]] * 2, None)
    assert ["max_tokens" in request for request in endpoint.requests] == [True, False, False]


def test_text_follows_no_redirect_or_proxy(endpoint, monkeypatch):
    with Endpoint() as elsewhere:
        for name in ("http_proxy", "HTTP_PROXY"):
            monkeypatch.setenv(name, elsewhere.url.removesuffix("/v1"))
        for name in ("no_proxy", "NO_PROXY"):
            monkeypatch.delenv(name, raising=False)
        endpoint.replies = [refusal(307, location=f"{elsewhere.url}/chat/completions")]
        assert "HTTP 307" in asked(endpoint.model()).failure
    assert elsewhere.requests == []


def test_a_socks_proxy_is_used_and_a_proxy_of_no_known_kind_is_named(monkeypatch):
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
    model = LanguageModel("mock", "http://model.invalid/v1", cache=False)
    with Endpoint(socks=True) as proxy:
        monkeypatch.setenv("ALL_PROXY", f"socks5://127.0.0.1:{proxy.server_port}")
        assert asked(model) == ([["An answer"]], None)
        monkeypatch.setenv("ALL_PROXY", f"socks4://me:{KEY}@127.0.0.1:{proxy.server_port}")
        failure = asked(model).failure
    assert "ALL_PROXY" in failure
    assert KEY not in failure


def test_the_users_openai_account_is_not_sent(endpoint, monkeypatch):
    for name in ("API_KEY", "ADMIN_KEY", "ORG_ID", "PROJECT_ID"):
        monkeypatch.setenv(f"OPENAI_{name}", KEY)
    asked(endpoint.model())
    assert KEY not in str(endpoint.requests[0]["headers"])
    assert "authorization" not in endpoint.requests[0]["headers"]


def test_the_key_is_sent_and_is_nowhere_else(endpoint, monkeypatch, caplog, tmp_path):
    monkeypatch.setenv("GISTBENCH_ENDPOINT_KEY", KEY)
    caplog.set_level(logging.DEBUG)
    endpoint.replies = [f"You sent {KEY}", refusal(400, f"Bad key {KEY}.")]
    answers = asked(endpoint.model(), "a", "b")
    assert endpoint.requests[0]["headers"]["authorization"] == f"Bearer {KEY}"
    (cached,) = [path.read_text() for path in tmp_path.rglob("*") if path.is_file()]
    assert KEY not in f"{answers} {endpoint.model(key=KEY)!r} {caplog.text} {cached}"


@pytest.mark.parametrize(
    "address",
    [
        "",
        "localhost:1",
        "ftp://x.invalid",
        "http://x.invalid:port",
        f"https://u:{KEY}@x.invalid",
        f"https://x.invalid?key={KEY}",
    ],
)
def test_a_bad_address_is_refused_without_being_repeated(address):
    with pytest.raises(InputError, match="The endpoint") as refused:
        LanguageModel("m", address)
    assert KEY not in str(refused.value)


def test_there_is_none_unless_one_is_configured(monkeypatch):
    assert LanguageModel.configured() is None
    monkeypatch.setenv("GISTBENCH_ENDPOINT", "http://x.invalid/v1")
    with pytest.raises(InputError, match="GISTBENCH_LANGUAGE_MODEL"):
        LanguageModel.configured()
    assert LanguageModel.configured("m").destination == "m at x.invalid, without encryption"


def test_a_server_on_this_computer_is_not_said_to_keep_the_text():
    model = LanguageModel("gpt-oss:120b-cloud", "http://localhost:11434/v1")
    assert model.destination == "gpt-oss:120b-cloud at localhost:11434"


def test_no_request_is_sent_that_would_go_over_the_budget(endpoint):
    status, body, headers = completion("An answer")
    endpoint.answer = lambda text: (status, body | {"usage": {"total_tokens": 400}}, headers)
    with Client(endpoint.model(), budget=850) as client:
        answers = [client.ask([("user", text)]) for text in "abca"]
    assert answers == [["An answer"], ["An answer"], [], ["An answer"]]
    assert client.usage == Usage(850, requests=2, tokens=800, unanswered=1)
    assert len(endpoint.requests) == 2
    assert "over the budget of 850 tokens" in client.failure


def test_tokens_are_estimated_where_the_server_counts_none(endpoint):
    endpoint.answer = lambda text: completion("Gears", reasoning="Hmm. " * 600)
    with Client(endpoint.model()) as client:
        client.ask([("user", "word " * 300)])
    assert 1200 < client.usage.tokens < 1600
