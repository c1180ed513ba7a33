"""The one program that the simulated container runs: statistics and a bar chart of a CSV."""

import csv
import io
import math
import statistics
import unicodedata
from collections.abc import Sequence

from dojo.sim.files import File
from dojo.sim.script import Analysis, CodeRun

_MOST_BARS = 60


def analyse(part: Analysis, files: Sequence[File]) -> CodeRun:
    """The outcome for the newest of the container's files."""
    name = files[-1].filename if files else "data.csv"
    command = f'python analyse.py "$INPUT_DIR/{name}"' + " --skip-bad-rows" * part.skip_bad_rows
    try:
        if not files:
            raise FileNotFoundError(f"No such file or directory: '{name}'")
        header, rows, skipped = _table(files[-1].content, part.skip_bad_rows)
    except (ValueError, FileNotFoundError, csv.Error) as error:
        trace = f"Traceback (most recent call last):\n  ...\n{type(error).__name__}: {error}\n"
        return CodeRun(command, stderr=trace, return_code=1)
    lines = [f"rows: {len(rows)}", f"columns: {', '.join(header)}", *([f"skipped rows: {skipped}"] if skipped else [])]
    numeric = {title: values for n, title in enumerate(header) if (values := _numbers([row[n] for row in rows]))}
    for title, values in numeric.items():
        figures = {
            "count": len(values),
            "sum": sum(values),
            "mean": statistics.mean(values),
            "median": statistics.median(values),
            "min": min(values),
            "max": max(values),
        }
        lines.append(f"{title}: " + " ".join(f"{key}={round(value, 4):.12g}" for key, value in figures.items()))
    for n, title in enumerate(header):
        words = [row[n] for row in rows if row[n] and not _numbers([row[n]])]
        if title not in numeric and words and any(_numbers([row[n]]) for row in rows):
            lines.append(f"{title}: no statistics, because {words[0]!r} is not a number")
    outputs = {part.plot: _bar_chart(*list(numeric.items())[-1])} if part.plot and numeric else {}
    return CodeRun(command, stdout="\n".join(lines) + "\n", files=outputs)


def _table(content: bytes, lenient: bool) -> tuple[list[str], list[list[str]], int]:
    text = content.decode("utf-8-sig", errors="replace" if lenient else "strict")
    delimiter = max(",;\t", key=text.lstrip().partition("\n")[0].count)
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, strict=not lenient)
    rows = ([unicodedata.normalize("NFKC", cell).strip() for cell in row] for row in reader)
    lines = [(reader.line_num, row) for row in rows if any(row)]
    if not lines:
        raise ValueError("No columns to parse from file")
    header = lines[0][1]
    bad = [(number, row) for number, row in lines if len(row) != len(header)]
    if bad and not lenient:
        raise ValueError(f"Expected {len(header)} fields in line {bad[0][0]}, saw {len(bad[0][1])}")
    return header, [row for _, row in lines[1:] if len(row) == len(header)], len(bad)


def _numbers(cells: list[str]) -> list[float]:
    """Empty unless every cell that is filled holds a number."""
    try:
        return [value for cell in cells if cell and math.isfinite(value := float(cell))]
    except ValueError:
        return []


def _bar_chart(title: str, values: list[float]) -> bytes:
    from PIL import Image, ImageDraw

    left, top, right, bottom = 60, 40, 620, 370
    image = Image.new("RGB", (640, 400), "white")
    draw = ImageDraw.Draw(image)
    shown = values[:_MOST_BARS]
    low, high = min(0, *shown), max(0, *shown)
    width = (right - left) / len(shown)

    def height(value: float) -> float:
        return bottom - (value - low) / (high - low or 1) * (bottom - top)

    for n, value in enumerate(shown):
        upper, lower = sorted((height(value), height(0)))
        draw.rectangle((left + (n + 0.1) * width, upper, left + (n + 0.9) * width, lower), fill="steelblue")
    draw.line((left, top, left, bottom, right, bottom), fill="black")
    for value in (low, high):
        draw.text((8, height(value) - 5), f"{value:g}", fill="black")
    # The built-in font has no CJK letters.
    draw.text((left, 14), f"{title if title.isascii() else 'values'}: first {len(shown)} (simulated)", fill="black")
    png = io.BytesIO()
    image.save(png, "PNG")
    return png.getvalue()
