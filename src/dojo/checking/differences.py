"""Short accounts of how two pieces of data differ. Importing this file does not import the SDK."""

import json
import math
import reprlib
from collections.abc import Mapping
from numbers import Real
from typing import Any

from dojo.language import tr

_short = reprlib.Repr()
_short.maxstring = _short.maxother = 80
_short.maxlevel = 2


def plain(value: object) -> Any:
    """As JSON data, whether it was made of dicts or of the SDK's objects."""
    return json.loads(json.dumps(value, default=lambda part: part.to_dict() if hasattr(part, "to_dict") else str(part)))


def difference(given: object, wanted: object, where: str = "") -> str | None:
    """The first place where two pieces of JSON data differ, as a sentence. Floats need only be close."""
    where = where or tr("the result")
    if isinstance(given, Mapping) and isinstance(wanted, Mapping):
        if missing := [key for key in wanted if key not in given]:
            return tr("{where} has no key {key!r}.", where=where, key=missing[0])
        if extra := [key for key in given if key not in wanted]:
            return tr("{where} should not have the key {key!r}.", where=where, key=extra[0])
        pairs = [(key, given[key], wanted[key]) for key in wanted]
    elif isinstance(given, list | tuple) and isinstance(wanted, list | tuple):
        if len(given) != len(wanted):
            return tr(
                "{where} has {given} items, and should have {wanted}.",
                where=where,
                given=len(given),
                wanted=len(wanted),
            )
        pairs = [(position, *pair) for position, pair in enumerate(zip(given, wanted, strict=True))]
    else:
        close = isinstance(wanted, float) and isinstance(given, Real) and math.isclose(given, wanted, abs_tol=1e-9)
        if close or given == wanted:
            return None
        return tr(
            "{where} is {given}, not {wanted}.", where=where, given=_short.repr(given), wanted=_short.repr(wanted)
        )
    for key, part, wanted_part in pairs:
        if isinstance(wanted_part, str) and part == wanted_part:
            continue  # Most parts are equal texts, and need no name.
        if found := difference(part, wanted_part, f"{where}[{key!r}]"):
            return found
    return None
