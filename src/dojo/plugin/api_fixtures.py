"""What a check can ask for in order to talk to the API."""

from collections.abc import Callable
from typing import TYPE_CHECKING

import pytest

from dojo.plugin.api_run import API_RUN

if TYPE_CHECKING:
    from anthropic import Anthropic

    from dojo.api.connection import Connection
    from dojo.sim import Simulator


@pytest.fixture
def sim(request: pytest.FixtureRequest) -> "Simulator":
    """This check's simulator. It answers `client` unless the check is running live or from a cassette."""
    return request.config.stash[API_RUN].open_traffic().sim


@pytest.fixture
def api(request: pytest.FixtureRequest) -> "Connection":
    """What went through `client`, or any client of the learner's: `answered`, `exchanges`, `cost`, `simulated`."""
    return request.config.stash[API_RUN].open_traffic().connection


@pytest.fixture
def client(api: "Connection") -> "Anthropic":
    return api.client


@pytest.fixture
def clock(api: "Connection") -> Callable[[], float]:
    """Seconds: virtual offline and in a replay, real when live."""
    return api.clock


@pytest.fixture
def model() -> str:
    from dojo.kit.models import default_model, model_facts

    # An unknown DOJO_MODEL is named here, and not blamed on the learner's first request.
    model_facts(default_model())
    return default_model()
