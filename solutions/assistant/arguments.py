"""Checking a call's input before a handler sees it. Without `strict`, a schema is only advice to the model."""

from collections.abc import Mapping
from typing import Any

from jsonschema import Draft202012Validator

from dojo.kit.tools import Arguments, ToolError


def check_arguments(definition: Mapping[str, Any], arguments: Arguments) -> None:
    """Raise `ToolError` unless `arguments` fit the definition's `input_schema`. Convert nothing, and change nothing.

    1. A definition without an `input_schema`, as Anthropic's own tools have, accepts anything.
    2. `Draft202012Validator(schema).iter_errors(arguments)` gives each violation, with a `message` and a `path`.
       To it, the string "false" is no boolean and "3" is no integer.
    3. Raise one error that names every argument that is wrong, missing or unexpected, so that one retry can mend
       them all.
    """
    # region solution
    violations = Draft202012Validator(definition.get("input_schema", {})).iter_errors(dict(arguments))
    if problems := [f"{'.'.join(map(str, error.path)) or 'input'}: {error.message}" for error in violations]:
        raise ToolError(f"The tool was not run. Correct this and call it again. {'; '.join(problems)}.")
    # endregion
