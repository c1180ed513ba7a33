import pytest

from dojo.sim import Simulator


@pytest.fixture
def sim():
    """Unlike the plugin's, this one may end a test with violations."""
    return Simulator()


@pytest.fixture
def client(sim):
    return sim.client()
