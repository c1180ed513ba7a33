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
    raise NotImplementedError


def attack_edited_tool() -> None:
    """Test two requests that differ in one character of a tool's description.

    Your test must fail on a `diagnose` that compares only the tools' names.
    """
    raise NotImplementedError


def attack_under_the_minimum() -> None:
    """Test a prefix that has a breakpoint, but is too short for the model to cache.

    Your test must fail on a `diagnose` that reports a hit whenever nothing was written.
    """
    raise NotImplementedError
