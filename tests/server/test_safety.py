"""Keys, limits, overload and shutdown."""

import asyncio
import json
import signal
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from prometheus_client.parser import text_string_to_metric_families

from spacy_gaosd.core.results import Result
from spacy_gaosd.server import launch
from spacy_gaosd.server.batching import Batcher
from spacy_gaosd.server.refusal import Refusal
from spacy_gaosd.server.settings import MOST_BODY_BYTES, MOST_HELD_BYTES

from ..support.helpers import gaosd
from ..support.serving import serving

KEY = "second-secret"
BEARER = {"authorization": f"Bearer {KEY}"}
ANALYZE = "/v1alpha1/comments:analyze"
QUESTION = {"comment": {"text": "A private remark."}, "requestedAttributes": {"TOXICITY": {}}}
ERROR_FIELDS = {
    "/v1/analyze": lambda reply: reply["error"]["code"],
    ANALYZE: lambda reply: reply["error"]["status"],
    "/v1/moderations": lambda reply: reply["error"]["type"],
    "/api/v1/text/contents": lambda reply: reply["code"],
}


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    deny = tmp_path_factory.mktemp("phrases") / "deny.txt"
    deny.write_text("\ufeffturnip head\r\n\r\n", encoding="utf-8")
    variables = {"GAOSD_API_KEY": f"first-secret {KEY}", "GAOSD_DENY": str(deny)}
    with serving(GAOSD_MODEL="fast", GAOSD_IGNORE="profanity", **variables) as running:
        yield running


def begin_post(server, path, size):
    connection = server.connect()
    connection.putrequest("POST", f"{path}?key={KEY}")
    connection.putheader("Content-Length", size)
    connection.endheaders()
    return connection


def count(server, name, **labels):
    families = text_string_to_metric_families(server.send("/metrics")[1].decode())
    samples = [one for family in families for one in family.samples if one.name == name]
    return sum(one.value for one in samples if labels.items() <= one.labels.items())


def test_settings_come_from_the_environment(server):
    denied, swearing = server.analyze("Hello, Turnip Head.", "Fuck, it is cold.", **BEARER)
    assert (denied["masked"], denied["flagged"]) == ("Hello, ****** ****.", True)
    assert swearing["scores"]["profanity"] > 0.5 > swearing["scores"]["toxic"]


def test_each_protocol_refuses_in_its_own_words(server):
    found = [read(server.post(path, {})[1]) for path, read in ERROR_FIELDS.items()]
    assert found == [401, "UNAUTHENTICATED", "invalid_request_error", 401]
    for path, read in ERROR_FIELDS.items():
        # The body is never sent, so this is answered without it.
        reply = begin_post(server, path, MOST_BODY_BYTES + 1).getresponse()
        assert reply.status == 413
        assert read(json.load(reply))


def test_keys_are_checked_and_neither_they_nor_comments_are_logged(server):
    assert server.post(f"{ANALYZE}?key={KEY}", QUESTION)[0] == 200
    assert server.post(ANALYZE, QUESTION, x_goog_api_key="first-secret")[0] == 200
    assert server.post(f"{ANALYZE}?key=wrong-secr%C3%A9t", QUESTION)[0] == 401
    parts = [f"--b\n\nPOST {ANALYZE}?key={key}\n\n{json.dumps(QUESTION)}\n" for key in (KEY, "x")]
    batch = "".join([*parts, "--b--"])
    _, reply = server.send("/batch", batch, content_type="multipart/mixed; boundary=b")
    statuses = [line for line in reply.split(b"\r\n") if line.startswith(b"HTTP")]
    assert statuses == [b"HTTP/1.1 200 OK", b"HTTP/1.1 401 Unauthorized"]
    written = server.output() + server.send("/metrics")[1].decode()
    assert "secr" not in written
    assert "private" not in written
    assert count(server, "gaosd_requests_total", protocol="perspective", status="401") >= 1


def test_other_limits(server):
    chunks = (b" " * 2**16 for _ in range(MOST_BODY_BYTES // 2**16 + 1))
    assert server.send("/v1/analyze", chunks, **BEARER)[0] == 413
    status, reply = server.post("/v1/analyze", {"texts": 1001 * ["a"]}, **BEARER)
    assert (status, "1000" in reply["error"]["message"]) == (400, True)
    batch = "--b\n\n" * 1001 + "--b--"
    status, reply = server.send("/batch", batch, content_type="multipart/mixed; boundary=b")
    assert (status, b"1,000" in reply) == (400, True)
    assert (
        server.post("/v1/analyze", {"texts": []}, sec_fetch_site="cross-site", **BEARER)[0] == 403
    )


def test_large_bodies_past_the_room_for_them_are_refused_and_small_ones_are_not(server):
    body = json.dumps({"texts": []}).ljust(MOST_BODY_BYTES).encode()
    connections = []
    for _ in range(MOST_HELD_BYTES // MOST_BODY_BYTES):
        connections.append(begin_post(server, "/v1/analyze", len(body)))
        connections[-1].send(body[:-1])
    assert server.analyze("Hello.", **BEARER)[0]["status"] == "ok"
    for connection in connections:
        connection.send(b" ")
    assert {connection.getresponse().status for connection in connections} == {200, 503}
    assert server.send("/v1/analyze", body, **BEARER)[0] == 200


def test_workers_share_metrics_and_finish_their_requests_after_sigterm():
    with serving("--model", "fast", "--workers", 2) as server, ThreadPoolExecutor(16) as pool:
        texts = [[f"Comment {client}-{n}." for n in range(1 + client % 3)] for client in range(60)]
        replies = pool.map(lambda own: server.analyze(*own), texts)
        assert [[one["text"] for one in reply] for reply in replies] == texts
        assert count(server, "gaosd_texts_total") == sum(map(len, texts))

        bodies = [json.dumps({"texts": 200 * own}).encode() for own in texts[:8]]
        connections = [begin_post(server, "/v1/analyze", len(body)) for body in bodies]
        server.process.send_signal(signal.SIGTERM)
        while "Shutting down" not in server.output():
            threading.Event().wait(0.05)
        for connection, body, own in zip(connections, bodies, texts, strict=False):
            connection.send(body)
            results = json.load(connection.getresponse())["results"]
            assert [one["text"] for one in results] == 200 * own
        assert server.process.wait(60) == 0


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--ignore", "gossip"], "'gossip' is not a kind"),
        (["--feedback", "rows.csv"], "must end in .jsonl"),
        (["--api-key", ""], "cannot be empty"),
        (["--model", "missing", "--workers", "2"], "Cannot load"),
    ],
)
def test_a_bad_setting_gets_one_message(arguments, cause, monkeypatch):
    monkeypatch.setattr(launch.uvicorn, "run", pytest.fail)
    assert cause in gaosd("serve", "--model", "fast", *arguments)


@pytest.mark.parametrize(
    ("arguments", "host", "warns"),
    [
        ([], "127.0.0.1", False),
        (["--host", "0.0.0.0"], "0.0.0.0", True),
        (["--host", "0.0.0.0", "--api-key", KEY], "0.0.0.0", False),
    ],
)
def test_it_warns_when_open_with_no_key(arguments, host, warns, monkeypatch, capsys):
    hosts = []
    monkeypatch.setattr(launch.uvicorn, "run", lambda app, **options: hosts.append(options["host"]))
    assert gaosd("serve", "--model", "fast", *arguments) is None
    assert (hosts, "Warning" in capsys.readouterr().err) == ([host], warns)


class HeldModel:
    """Scores a text that starts with "held" only once it is released."""

    def __init__(self):
        self.batches, self.released = [], threading.Event()

    def __call__(self, texts):
        self.batches.append([one.text for one in texts])
        if any(one.text.startswith("held") for one in texts):
            assert self.released.wait(60)
        if any(one.text == "poison" for one in texts):
            raise ValueError("poison")
        return list(texts)


def test_requests_that_wait_together_are_one_batch_and_a_failure_is_one_texts(caplog):
    async def run():
        batcher = Batcher(model)
        first = asyncio.create_task(batcher.score([Result("held")]))
        await asyncio.sleep(0.01)
        others = asyncio.gather(*(batcher.score([Result(text)]) for text in ("a", "poison", "b")))
        await asyncio.sleep(0.01)
        model.released.set()
        return [await first, *await others]

    model = HeldModel()
    assert [one.status for [one] in asyncio.run(run())] == ["ok", "ok", "failed", "ok"]
    assert model.batches[:2] == [["held"], ["a", "poison", "b"]]
    assert "ValueError" in caplog.text
    assert "poison" not in caplog.text


def test_a_huge_request_does_not_hold_up_a_small_one():
    async def run():
        batcher = Batcher(model)
        huge = asyncio.create_task(batcher.score(100 * [Result("held" * 5000)]))
        await asyncio.sleep(0.01)
        assert await batcher.score([Result("a")]) == [Result("a")]
        assert not huge.done()
        model.released.set()
        assert len(await huge) == 100

    model = HeldModel()
    asyncio.run(run())


def test_past_the_queues_limit_a_request_is_refused_and_the_rest_get_their_own_results():
    async def run():
        batcher = Batcher(model)
        tasks = [asyncio.create_task(batcher.score([text])) for text in texts]
        await asyncio.sleep(0.01)
        model.released.set()
        answers = await asyncio.gather(*tasks, return_exceptions=True)
        return answers, await batcher.score(texts[:1])

    model, texts = HeldModel(), [Result(f"held {number}".ljust(950)) for number in range(300)]
    answers, later = asyncio.run(run())
    assert answers[:200] == [[text] for text in texts[:200]]
    assert {(type(one), one.status) for one in answers[200:]} == {(Refusal, 429)}
    assert later == texts[:1]
