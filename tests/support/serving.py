"""A real `gaosd serve` on loopback, and plain requests to it."""

import http.client
import json
import os
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from typing import NamedTuple

LOOPBACK = "127.0.0.1"
ANALYZE, SUGGEST = "/v1alpha1/comments:analyze", "/v1alpha1/comments:suggestscore"
DETECT = "/api/v1/text/contents"
FINNISH = "Sinä olet täysi idiootti, eikä kukaan halua lukea sinun viestejäsi täällä."


def about(text, *names, **others):
    attributes = {name: {} for name in names or ["TOXICITY"]}
    return {"comment": {"text": text}, "requestedAttributes": attributes, **others}


def summary(reply, name="TOXICITY"):
    return reply["attributeScores"][name]["summaryScore"]["value"]


class Server(NamedTuple):
    port: int
    process: subprocess.Popen
    log: object

    @property
    def address(self):
        return f"http://{LOOPBACK}:{self.port}"

    def connect(self):
        return http.client.HTTPConnection(LOOPBACK, self.port, timeout=120)

    def send(self, path, body=None, **headers):
        """The reply's status and bytes. Without a body, it is a GET."""
        connection = self.connect()
        try:
            names = {name.replace("_", "-"): value for name, value in headers.items()}
            connection.request("GET" if body is None else "POST", path, body, names)
            reply = connection.getresponse()
            return reply.status, reply.read()
        finally:
            connection.close()

    def post(self, path, content, **headers):
        status, body = self.send(path, json.dumps(content), **headers)
        return status, json.loads(body)

    def analyze(self, *texts, **headers):
        status, reply = self.post("/v1/analyze", {"texts": texts}, **headers)
        assert status == 200, reply
        return reply["results"]

    def output(self):
        self.log.seek(0)
        return self.log.read().decode()


@contextmanager
def serving(*arguments, **variables):
    with socket.create_server((LOOPBACK, 0)) as free:
        port = free.getsockname()[1]
    command = [sys.executable, "-m", "spacy_gaosd", "serve", "--port", port, *arguments]
    with tempfile.TemporaryFile("a+b") as log:
        process = subprocess.Popen(
            list(map(str, command)), stdout=log, stderr=log, env=os.environ | variables
        )
        server = Server(port, process, log)
        try:
            _wait_for(server)
            yield server
        finally:
            process.terminate()
            process.wait(60)


def _wait_for(server):
    for _ in range(1200):
        assert server.process.poll() is None, server.output()
        try:
            server.send("/health")
            return
        except ConnectionError:
            time.sleep(0.1)
    raise TimeoutError(server.output())
