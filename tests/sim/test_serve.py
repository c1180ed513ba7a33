"""`dojo serve`, as a real process on loopback."""

import http.client
import json
import re
import subprocess
import threading

import anthropic
import httpx2
import pytest

from dojo.kit.models import MAX_REQUEST_BYTES
from dojo.sim import Reply, server

from ..support import DOJO
from .building import BASE, tool, user

COMMAND = [*DOJO, "serve", "--port"]
ASK = BASE | {"messages": [user("こんにちは")]}


@pytest.fixture(scope="module")
def port():
    with subprocess.Popen([*COMMAND, "0"], stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as process:
        try:
            yield int(re.search(r"http://127\.0\.0\.1:(\d+)", process.stdout.readline())[1])
        finally:
            process.terminate()


def sdk(port):
    http = httpx2.Client(trust_env=False)
    return anthropic.Anthropic(api_key="x", base_url=f"http://127.0.0.1:{port}", http_client=http, max_retries=0)


def send(port, body, headers=()):
    connection = http.client.HTTPConnection("127.0.0.1", port, timeout=60)
    connection.request("POST", "/v1/messages", body, dict(headers))
    with connection.getresponse() as response:
        return response.status, json.load(response)


def nested_schema(depth):
    schema = {"type": "string"}
    for _ in range(depth):
        schema = {"not": schema}
    return json.dumps(ASK | {"tools": [tool(schema={"type": "object"} | schema)]}).encode()


def test_the_sdk_works_over_http(port):
    client = sdk(port)
    with client.messages.stream(**ASK) as stream:
        assert stream.get_final_text() == client.messages.create(**ASK).content[-1].text
    assert client.files.upload(file=("a.txt", b"abc")).size_bytes == 3


BAD_BODIES = {
    "empty": (lambda: b"", 400),
    "cut off": (lambda: b'{"model": ', 400),
    "not an object": (lambda: b"[]", 400),
    "not UTF-8": (lambda: '{"a": "あ"}'.encode("cp932"), 400),
    "half a surrogate pair": (lambda: json.dumps(ASK | {"system": "\ud83c"}).encode(), 400),
    "deep": (lambda: b"[" * 1_000_000, 400),
    "deep schema": (lambda: nested_schema(190), 400),
    "many bad blocks": (lambda: json.dumps(ASK | {"messages": [user(*[1] * 1_000_000)]}).encode(), 400),
    "huge": (lambda: b" " * (MAX_REQUEST_BYTES + 1), 413),
    "huge, with no length": (lambda: iter([b" " * 2**20] * 33), 413),
}


@pytest.mark.parametrize("name", BAD_BODIES)
def test_a_bad_body_gets_an_api_shaped_error_and_the_server_goes_on(port, name):
    body, expected = BAD_BODIES[name]
    status, answer = send(port, body())
    assert (status, answer["type"]) == (expected, "error")
    assert answer["error"]["type"] == {400: "invalid_request_error", 413: "request_too_large"}[expected]
    assert send(port, json.dumps(ASK))[0] == 200


def test_only_loopback_names_are_served(port):
    assert send(port, json.dumps(ASK), {"Host": "elsewhere.example"})[0] == 403


def test_a_port_in_use_is_a_one_line_message(port):
    second = subprocess.run([*COMMAND, str(port)], capture_output=True, text=True, timeout=60)
    assert second.returncode != 0
    assert f"port {port}" in second.stderr
    assert "Traceback" not in second.stderr


def test_a_scripted_break_drops_the_real_connection_and_wall_time_counts(sim):
    listening = server.serve(
        sim.script(Reply("A reply in several fragments.", breaks="connection")), 0, iter([100, 700]).__next__
    )
    threading.Thread(target=listening.serve_forever, args=(0.01,), daemon=True).start()
    try:
        with pytest.raises(anthropic.APIConnectionError), sdk(listening.port).messages.stream(**ASK) as stream:
            stream.until_done()
    finally:
        listening.shutdown()
    assert sim.log[0].start == 600
