"""Stage 3: add a tool that is easily confused with the first, and write tests that wrong code cannot get past.

Each `attack_` function builds a small input and uses `assert`, or `with pytest.raises(ToolError):`. It is run on the
reference, where it must pass, and on a copy with a mistake planted, where it must fail. The imports of `strict_tool`
and `check_arguments` give whichever copy is under attack.
"""

from typing import Any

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
    # region solution
    wrong = [
        result
        for result in report.results
        if (calls := tool_calls(result.output)) and calls[0].name != result.case.expected
    ]
    return len(wrong) / len(report.results)
    # endregion


def attack_nested_object() -> None:
    """It must fail on a `strict_tool` that closes the root object and no other."""
    # region solution
    period = {"type": "object", "properties": {"year": {"type": "integer"}}}
    strict: Any = strict_tool({"name": "report", "input_schema": {"type": "object", "properties": {"period": period}}})
    assert strict["input_schema"]["properties"]["period"].get("additionalProperties") is False
    # endregion


def attack_flag_as_a_string() -> None:
    """It must fail on a `check_arguments` that lets the string "false" pass for a boolean."""
    # region solution
    purge = {"name": "purge", "input_schema": {"type": "object", "properties": {"force": {"type": "boolean"}}}}
    # A handler that says `if force:` would take this for yes.
    with pytest.raises(ToolError):
        check_arguments(purge, {"force": "false"})
    # endregion
