"""Stage 3: write three tests, each of which causes a cache fault that raises no error.

An attack is a test that you write: a function that builds a small input and uses `assert`. The
checks run it on the reference solution, where it must pass, and on copies of the reference with
a mistake planted, where it must fail. An exception that you do not catch also counts as
failing. The imports below give you whichever copy is being tested.

- `Simulator().client()` makes a client with an empty cache of its own.
- Make a request with `build_request` and `with_caching`, and send it with
  `client.messages.create(**request)`. You can give the reply's usage to `diagnose`.
- A prefix is cached only if it has at least `model_facts(default_model()).min_cache_tokens`
  tokens. Two English words, or two Japanese characters, are always at least one token.
- Use `datetime` to make a time.
"""

from datetime import datetime

from dojo.kit.models import default_model, model_facts
from dojo.sim import Simulator

from ..assistant.cache_diagnosis import diagnose
from ..assistant.caching import with_caching
from ..assistant.prefix import build_request


def attack_changing_value() -> None:
    """Test the same question, asked twice with times that are a second apart.

    Your test must fail on a `build_request` that puts the time in the system prompt, so that
    every request writes to the cache and none reads from it.
    """
    # region solution
    client = Simulator().client()
    usages = []
    for second in (0, 1):
        request = build_request(_long_text(), "Hello?", now=datetime(2027, 1, 4, 9, 0, second))
        usages.append(client.messages.create(**with_caching(request)).usage)
    # The second request should read all that the first one wrote.
    written = usages[0].cache_creation_input_tokens
    assert written
    assert usages[1].cache_read_input_tokens == written
    # endregion


def attack_edited_tool() -> None:
    """Test two requests that differ in one character of a tool's description.

    Your test must fail on a `diagnose` that compares only the tools' names.
    """
    # region solution
    client = Simulator().client()
    tool = {"name": "search", "description": "Search the notes.", "input_schema": {"type": "object"}}
    edited = tool | {"description": "Search the notes!"}
    before = with_caching(build_request(_long_text(), "Hello?", tools=[tool]))
    after = with_caching(build_request(_long_text(), "Hello?", tools=[edited]))
    client.messages.create(**before)
    usage = client.messages.create(**after).usage
    assert diagnose(before, after, usage) == "tools_changed"
    # endregion


def attack_under_the_minimum() -> None:
    """Test a prefix that has a breakpoint, but is too short for the model to cache.

    Your test must fail on a `diagnose` that reports a hit whenever nothing was written.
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
