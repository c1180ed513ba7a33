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
    raise NotImplementedError


def attack_edited_tool() -> None:
    """Two requests between which one character of a tool's description has changed.

    It must fail on a `diagnose` that compares only the tools' names.
    """
    raise NotImplementedError


def attack_under_the_minimum() -> None:
    """A marked prefix that is too short for the model.

    It must fail on a `diagnose` that calls it a hit whenever nothing was written.
    """
    raise NotImplementedError
