"""Making a tool strict. Only open objects and bounds are mended: the API reports anything else that it refuses."""

from collections.abc import Mapping
from typing import Any

from anthropic.types import ToolParam

BOUNDS = ("minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf")
BOUNDS_ON_LENGTH = ("minLength", "maxLength", "minItems", "maxItems")


def strict_tool(definition: Mapping[str, Any]) -> ToolParam:
    """A copy of `definition` that the API accepts with `strict`. The original stays as it is, at every depth.

    1. Raise ValueError if the root of `input_schema` is not of type `object`, or has `anyOf`, `oneOf` or `allOf`.
    2. Set `strict` to True, beside `name`.
    3. Visit the root and every schema below it, under `properties`, `items`, `anyOf`, `allOf` and `$defs`.
    4. Give each one of type `object` (alone, or in a list of types) `additionalProperties: False`.
    5. Take each keyword of `BOUNDS` and `BOUNDS_ON_LENGTH` out, and add its value, in any wording, to that
       schema's `description`, so that the model still knows. A property that is merely named `minimum` stays.

    Change nothing else: an optional property stays optional.
    """
    raise NotImplementedError
