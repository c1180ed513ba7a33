"""A simulator behind HTTP, on loopback only."""

import socket
import threading
from collections.abc import Callable, Iterable, Iterator

import httpx2
from werkzeug.exceptions import ClientDisconnected
from werkzeug.serving import BaseWSGIServer, make_server
from werkzeug.wrappers import Request, Response

from dojo.kit.exchanges import SIMULATED_HEADER
from dojo.kit.models import MAX_REQUEST_BYTES
from dojo.sim.errors import ApiError
from dojo.sim.files import MAX_FILE_BYTES
from dojo.sim.parsing import too_large
from dojo.sim.simulator import Simulator

HOST = "127.0.0.1"
_KEPT_EXCHANGES = 100  # a server runs for days, and each exchange holds a whole conversation
_CHUNK = 2**20


def serve(sim: Simulator, port: int = 0, wall_clock: Callable[[], float] = lambda: 0) -> BaseWSGIServer:
    """A server that is listening already; call its `serve_forever`. Port 0 picks a free one.

    Time that passes on `wall_clock` is added to the simulator's, so that cache entries and files expire.
    """
    last, lock = wall_clock(), threading.Lock()

    @Request.application
    def application(request: Request) -> Response:
        nonlocal last
        with lock:
            before, last = last, wall_clock()
            sim.clock.advance(last - before)
        try:
            return _answer(sim, request)
        except ApiError as error:
            body = httpx2.Response(error.status, json=error.body("req_refused"))
            return Response(body.content, error.status, {SIMULATED_HEADER: "true"}, mimetype="application/json")

    # Bound here, because werkzeug exits the process when a port is taken.
    with socket.create_server((HOST, port)) as listener:
        return make_server(HOST, port, application, threaded=True, fd=listener.fileno())


def _answer(sim: Simulator, request: Request) -> Response:
    # A web page can point a name of its own at this address, and would then be able to read the stored files.
    if request.host.partition(":")[0] not in (HOST, "localhost"):
        raise ApiError(f"Address this server as {HOST} or localhost.", "", status=403)
    content = _body(request, MAX_FILE_BYTES if request.path == "/v1/files" else MAX_REQUEST_BYTES)
    headers = [(name.encode("latin-1"), value.encode("latin-1")) for name, value in request.headers]
    try:
        response = sim.handle(httpx2.Request(request.method, request.url, headers=headers, content=content))
    except httpx2.InvalidURL as error:
        raise ApiError(f"Invalid URL: {error}", "") from None
    except httpx2.TransportError as error:
        return Response(_dropped(error))
    finally:
        del sim.log[:-_KEPT_EXCHANGES], sim.violations[:-_KEPT_EXCHANGES]
    return Response(_chunks(response), response.status_code, list(response.headers.items()))


def _body(request: Request, limit: int) -> bytes:
    if (request.content_length or 0) > limit:
        raise too_large(limit)
    content = bytearray()
    try:
        while chunk := request.stream.read(_CHUNK):
            content += chunk
            if len(content) > limit:
                raise too_large(limit)
    except (OSError, ClientDisconnected):
        raise ApiError("The request body was cut off or badly framed.", "") from None
    return bytes(content)


def _chunks(response: httpx2.Response) -> Iterator[bytes]:
    try:
        yield from response.iter_bytes()
    except httpx2.TransportError as error:
        yield from _dropped(error)


def _dropped(error: Exception) -> Iterable[bytes]:
    """A body on which werkzeug closes the connection, as a scripted fault asks."""
    yield from ()
    raise ConnectionError from error
