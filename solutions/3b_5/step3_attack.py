"""Stage 3: cause each of the three silent faults, in a test that wrong code cannot get past.

Each attack builds a small input and uses `assert`. It is run on the reference, where it must pass, and on
copies with a mistake planted, where it must fail. The imports below give whichever copy is under attack.

`Simulator().client()` is a client with an empty cache of its own. Make a request with `build_request` and
`with_caching`, send it with `client.messages.create(**request)`, and `diagnose` the reply's usage. The minimum is
`model_facts(default_model()).min_cache_tokens`, and two English words are at least one token. `datetime` makes a time.
"""

from datetime import datetime

from dojo.kit.models import default_model, model_facts
from dojo.sim import Simulator

from ..assistant.cache_diagnosis import diagnose
from ..assistant.caching import with_caching
from ..assistant.prefix import build_request


def attack_changing_value() -> None:
    """The same question twice, a second apart.

    It must fail on a `build_request` that puts the time in the system prompt, so that every request writes.
    """
    # region solution
    client = Simulator().client()
    times = [datetime(2027, 1, 4, 9, 0, second) for second in (0, 1)]
    requests = [with_caching(build_request(_long_text(), "Hello?", now=now)) for now in times]
    first, second = (client.messages.create(**request).usage for request in requests)
    assert first.cache_creation_input_tokens
    assert second.cache_read_input_tokens == first.cache_creation_input_tokens
    # endregion


def attack_edited_tool() -> None:
    """Two requests between which one character of a tool's description has changed.

    It must fail on a `diagnose` that compares only the tools' names.
    """
    # region solution
    client = Simulator().client()
    tool = {"name": "search", "input_schema": {"type": "object"}}
    before, after = (
        with_caching(build_request(_long_text(), "Hello?", tools=[{**tool, "description": description}]))
        for description in ("Search the notes.", "Search the notes!")
    )
    client.messages.create(**before)
    assert diagnose(before, after, client.messages.create(**after).usage) == "tools_changed"
    # endregion


def attack_under_the_minimum() -> None:
    """A marked prefix that is too short for the model.

    It must fail on a `diagnose` that calls it a hit whenever nothing was written.
    """
    # region solution
    request = with_caching(build_request("Be brief.", "Hello?"))
    usage = Simulator().client().messages.create(**request).usage
    assert diagnose(None, request, usage) == "too_short"
    # endregion


# region solution
def _long_text() -> str:
    return "Answer briefly. " * model_facts(default_model()).min_cache_tokens


# endregion
