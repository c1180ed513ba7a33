"""Printing a benchmark, alone or against an earlier one."""

import sys
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter, ValidationError

from dojo.assistant.bench.datasets import SAMPLE
from dojo.assistant.bench.metrics import METRICS
from dojo.errors import DojoError
from dojo.files import read_json
from dojo.language import tr
from dojo.terminal import columns

Systems = dict[str, dict[str, float] | None]
_FORMATS = dict.fromkeys(METRICS, ".3f") | {"index_s": ".3f", "queries_per_s": ",.0f"}


def read_earlier(path: Path, dataset: str) -> Systems:
    try:
        earlier = read_json(path)
        systems = TypeAdapter(Systems).validate_python(earlier["systems"])
    except (KeyError, TypeError, ValidationError):
        raise DojoError(tr("{path} is not the output of `dojo bench retrieval --json`.", path=path)) from None
    if earlier.get("dataset", dataset) != dataset:
        print(
            tr(
                "Note: {path} measured {earlier}, and this run is on {dataset}.",
                path=path,
                earlier=earlier["dataset"],
                dataset=dataset,
            ),
            file=sys.stderr,
        )
    return systems


def print_table(result: dict[str, Any], earlier: Systems) -> None:
    rows = [[tr("system"), *METRICS, tr("seconds to index"), tr("queries a second")]]
    for system, figures in result["systems"].items():
        before, intervals = earlier.get(system) or {}, result["intervals"].get(system, {})
        rows.append([system, *(_cell(figures, before, name) for name in _FORMATS)])
        if intervals:
            bounds = (f"{low:.2f}–{high:.2f}" for low, high in intervals.values())
            rows.append(["  95%", *bounds, "", ""])
    shown = result | {"dataset": tr(SAMPLE)} if result["dataset"] == SAMPLE else result
    print(tr("{dataset}: {passages:,} passages, {queries:,} queries", **shown), *columns(rows), sep="\n")
    print(
        tr(
            "rank-bm25 is that package, as a baseline. bm25 searches by keyword, dense by meaning, and rrf merges the "
            "two.\ndefault is what dojo assistant uses. A name that starts with reference- runs the model answers."
        )
    )
    print(tr("Embedder: {name}", name=result["embedder"] or tr("none. For dense and rrf, add --embedder local.")))
    if embedding := result["embedding"]:
        print(
            tr(
                "The times above leave out the model: {embedded:,} texts embedded in {seconds:.1f} s, {cached:,} from "
                "the cache.",
                **embedding,
            )
        )
    if result["borrowed"]:
        print(tr("Borrowed from solutions/: {files}", files=", ".join(result["borrowed"])))


def _cell(figures: dict[str, float] | None, before: dict[str, float], name: str) -> str:
    if figures is None:
        return "-"
    change = f" ({figures[name] - before[name]:+{_FORMATS[name]}})" if name in before else ""
    return f"{figures[name]:{_FORMATS[name]}}{change}"
