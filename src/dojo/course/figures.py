"""Comparing a figure quoted in a memo with the result that it stands for."""

import re
from collections.abc import Mapping
from decimal import Decimal

from dojo.course.memo import Memo
from dojo.language import Text, localized, tr

_NUMBER = re.compile(
    r"(?P<number>[-+]?(?:[1-9]\d{0,2}(?:,\d{3})+|\d{1,30})?(?:\.\d{1,30})?(?<=\d)(?:e[-+]?\d{1,2})?)"
    r"\s*(?:(?P<percent>%)|/\s*(?P<divisor>[1-9]\d{0,29}))?",
    re.IGNORECASE,
)


def wrong_figures(
    memo: Memo, results: Mapping[str, float], file: str, meanings: Mapping[str, Text] | None = None
) -> list[str]:
    """One line for each figure that is missing or differs. The result itself is never given away."""
    problems = []
    for name, result in results.items():
        if name not in memo.figures:
            problems.append(tr("{file}: there is no value for {name} under the Figures heading.", file=file, name=name))
        for figure in memo.figures.get(name, []):
            if fault := _fault(f"{name} = {figure.quoted}", figure.quoted, Decimal(float(result))):
                meaning = f" ({name}: {localized(meanings[name])})" if meanings else ""
                problems.append(f"{file}:{figure.line}: {fault}{meaning}")
    return problems


def parse_number(typed: str) -> Decimal | None:
    """The value of `0.85`, `85%`, `17/20` or `1,700`."""
    match = _match(typed)
    return _numerator(match) / int(match["divisor"] or 1) if match else None


def _match(typed: str) -> re.Match[str] | None:
    return _NUMBER.fullmatch(typed.replace("−", "-").replace("$", "").strip())


def _numerator(match: re.Match[str]) -> Decimal:
    return Decimal(match["number"].replace(",", "")).scaleb(-2 if match["percent"] else 0)


def _fault(figure: str, quoted: str, result: Decimal) -> str | None:
    # A word after the number is its unit, as in `72 chunks`. A single letter might be a multiplier, as in `7 k`.
    match = _match(quoted) or _match(
        re.sub(r"(?i)\s+(?!thousand|million|percent)[a-z]{2,}(?: [a-z]+)*$|[個件回]$", "", quoted)
    )
    if not match:
        return tr("{figure} is not one number. Write it like 0.85, 85% or 17/20, with no unit.", figure=figure)
    if not result.is_finite():
        return tr("{figure} cannot be compared, because your code gives {result}.", figure=figure, result=result)
    value = _numerator(match)
    # Room for the error of float arithmetic, and nothing more.
    slack = abs(result) / 10**9
    error = abs(value / int(match["divisor"] or 1) - result)
    if error <= slack:
        return None
    _, digits, exponent = value.as_tuple()
    # The zeros that end a whole number may be rounding: 970 is 966 to two digits.
    while "." not in match["number"] and len(digits) > 2 and digits[-1] == 0:
        digits, exponent = digits[:-1], int(exponent) + 1
    if match["divisor"] or error > Decimal("0.5").scaleb(int(exponent)) + slack:
        return tr("{figure} is not the result that this figure asks for.", figure=figure)
    if len(digits) < 2:
        return tr("{figure} is rounded too far. Quote two or more significant digits.", figure=figure)
    return None
