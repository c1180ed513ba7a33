"""`dojo serve`."""

import os
import time
from typing import Annotated

import typer

from dojo.errors import DojoError
from dojo.language import tr


def serve(
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 picks a free port.")] = 8765,
) -> None:
    """Run the API simulator on this machine, for any SDK or notebook."""
    from dojo.sim import Simulator, server

    try:
        listening = server.serve(Simulator(), port, time.monotonic)
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno else error
        raise DojoError(
            tr("Cannot listen on port {port}: {strerror}. Choose another with --port.", port=port, strerror=cause)
        ) from None
    print(tr("The simulated API is at http://{host}:{port}", host=server.HOST, port=listening.port))
    print(
        tr("Give that as the base URL, with any text as the key. Replies are not Claude's. Ctrl-C stops."), flush=True
    )
    listening.serve_forever()


def register(app: typer.Typer) -> None:
    app.command()(serve)
