"""The delivery log: one row for each stage of the rehearsal, with the learner's own note."""

import re
from collections.abc import Iterator, Mapping

from dojo.checking.harness.delivery import STAGES, Outcome
from dojo.checking.harness.tables import plain, read_table, require_notes
from dojo.language import LANGUAGES, Language, tr, tr_in, translatable

FILE = "submission/harness/delivery_log.md"
_MEASURED = (
    translatable("stage"),
    translatable("command"),
    translatable("observed result"),
    translatable("verdict"),
    translatable("evidence"),
)


def stage_cells(stage: str, outcome: Outcome | None, language: Language) -> list[str]:
    command = f"`dojo harness run {stage}`"
    if outcome is None:
        return [stage, command, tr_in(language, translatable("an earlier stage failed")), "not run", "none"]
    evidence = "; ".join(f"{name} {digest}" for name, digest in outcome.hashes.items())
    observed = outcome.shown(language).replace("|", "\\|")
    return [stage, command, observed, "passed" if outcome.passed else "failed", evidence]


def updated_log(text: str, outcomes: Mapping[str, Outcome]) -> str:
    """`text` with the present results, in the language of its header. Notes and the learner's own rows stay."""
    table = read_table(text, FILE, len(_MEASURED) + 1)
    language: Language = "ja" if re.search("[ぁ-鿿]", table.lines[table.start - 2]) else "en"
    rows = []
    for stage in STAGES:
        notes = (row.cells[-1] for row in table.rows if plain(row.cells[0]) == stage)
        rows.append([*stage_cells(stage, outcomes.get(stage), language), " ".join(dict.fromkeys(notes))])
    return table.with_rows(rows + [row.cells for row in table.rows if plain(row.cells[0]) not in STAGES])


def log_faults(text: str, outcomes: Mapping[str, Outcome]) -> Iterator[str]:
    rows = read_table(text, FILE, len(_MEASURED) + 1).rows
    for stage in STAGES:
        if not any(plain(row.cells[0]) == stage for row in rows):
            yield tr("{file} has no row for {stage}. Record it with: dojo harness deliver", file=FILE, stage=stage)
    for row in rows:
        if (stage := plain(row.cells[0])) not in STAGES:
            yield tr(
                "{file}:{line}: {cells!r} is no stage, so nothing backs it. Move it below the table.",
                file=FILE,
                line=row.line,
                cells=row.cells[0],
            )
            continue
        reruns = [stage_cells(stage, outcomes.get(stage), language) for language in LANGUAGES]
        columns = zip(_MEASURED, row.cells, *reruns, strict=False)
        if wrong := [tr(name) for name, logged, *true in columns if plain(logged) not in map(plain, true)]:
            yield tr(
                "{file}:{line}: a rerun gives another {wrong}. Record it: dojo harness deliver",
                file=FILE,
                line=row.line,
                wrong=", ".join(wrong),
            )


def require_diagnoses(text: str) -> None:
    advice = translatable("{where}: write your diagnosis in the last column, in at least {min_words} words.")
    require_notes(read_table(text, FILE, len(_MEASURED) + 1), FILE, advice)
