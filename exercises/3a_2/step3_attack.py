"""Stage 3: add a tool that is easily confused with the first, and write tests that wrong code cannot get past.

Each `attack_` function builds a small input and uses `assert`, or `with pytest.raises(ToolError):`. It is run on the
reference, where it must pass, and on a copy with a mistake planted, where it must fail. The imports of `strict_tool`
and `check_arguments` give whichever copy is under attack.
"""

import pytest

from dojo.kit.evals import EvalReport
from dojo.kit.tools import ToolError

from ..assistant.arguments import check_arguments
from ..assistant.results import tool_calls
from ..assistant.strict import strict_tool


def wrong_choice_rate(report: EvalReport) -> float:
    """The share of all cases, from 0 to 1 and not rounded, whose first call is to a tool that was not expected.

    1. Each of `report.results` has `case.expected`, and the reply as `output`. `tool_calls` finds its calls.
    2. A reply without a call is never a wrong choice, though it may be a miss. The two have different cures.
    3. Where None was expected, any call is a wrong choice.
    """
    raise NotImplementedError


def attack_nested_object() -> None:
    """It must fail on a `strict_tool` that closes the root object and no other."""
    raise NotImplementedError


def attack_flag_as_a_string() -> None:
    """It must fail on a `check_arguments` that lets the string "false" pass for a boolean."""
    raise NotImplementedError
