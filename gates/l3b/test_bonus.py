"""The two bonus tasks: a decision on thinking from an eval, and a corpus report from code execution."""

import csv
import io

import pytest

from dojo.kit import sample
from dojo.kit.hard_questions import HARD_QUESTIONS
from dojo.kit.models import ALWAYS_THINKING_MODEL
from dojo.kit.words import count_words
from dojo.language import tr
from dojo.sim import Forever

LEVELS = "3b_3/step4_measure.py::compare_levels"
CHOOSE = "3b_3/step4_measure.py::choose_level"
REPORT = "assistant/corpus_report.py::corpus_report"


@pytest.mark.measure(LEVELS, CHOOSE)
def test_an_eval_decides_on_thinking(impl, sim, client, clock, rng, save_table):
    """The scripted model needs more or less effort to do well. The cheapest that meets the target is chosen."""
    efforts = ["low", "medium", "high"]
    numbers = {case.prompt: n for n, case in enumerate(HARD_QUESTIONS)}
    right = dict(zip(efforts, sorted(rng.sample(range(5), 3)), strict=True))

    def reply(request):
        number = numbers.get(request.question, len(numbers))
        return HARD_QUESTIONS[number].expected if number < right.get(request.effort, 0) else "1"

    sim.script(Forever(reply))
    rows = impl.load(LEVELS)(client, HARD_QUESTIONS, ALWAYS_THINKING_MODEL, efforts, clock)
    for effort in efforts:
        cost = sum(exchange.cost for exchange in sim.replies if exchange.prompt.effort == effort)
        true = {"accuracy": right[effort] / len(numbers), "cost": cost}
        reported = {name: rows.get(effort, {}).get(name) for name in true}
        assert reported == pytest.approx(true), tr(
            "At {effort} effort the run gave {true}, but your row says {reported}. Run pytest exercises/3b_3.",
            effort=effort,
            true=true,
            reported=reported,
        )
    for needed in (1, 2, 3, 5, 4):
        enough = next((effort for effort in efforts if right[effort] >= needed), None)
        chosen = impl.load(CHOOSE)(rows, needed / 5, 600)
        assert chosen == enough, tr(
            "With {right} right out of 5 and a target of {target}, the choice is {enough!r}, not {chosen!r}. Pay for "
            "thinking only as far as the eval shows a need.",
            right=right,
            target=needed / 5,
            enough=enough,
            chosen=chosen,
        )
    table = [{"effort": effort, **rows[effort], "chosen": effort == chosen} for effort in efforts]
    save_table(tr("Bonus: thinking, for a target of 0.8"), table, simulated=True)


@pytest.mark.build(REPORT, "assistant/downloads.py")
def test_code_execution_reports_on_the_corpus(impl, sim, client, rng, tmp_path, save_table):
    """A report on some of the sample documents is computed from their word counts, and its plot is saved."""
    documents, uploads = rng.sample(sample.documents(), rng.randint(4, 9)), []
    sim.script(lambda request: uploads.extend(file.content for file in sim.files.values()))
    report = impl.load(REPORT)(client, documents, tmp_path)
    rows = [row for upload in uploads for row in csv.reader(io.StringIO(upload.decode("utf-8-sig")))][1:]
    assert rows == [[document.source, str(count_words(document.text))] for document in documents], tr(
        "The container was given {count} rows, which are not the word counts of the {count2} documents. The "
        "report would describe another corpus. Run pytest exercises/3b_6.",
        count=len(rows),
        count2=len(documents),
    )
    assert report.documents == len(documents) and sim.replies[-1].text.splitlines()[-1] in report.text, tr(
        "The report should have the count {count} and the last reply's text, but is {report!r:.200}.",
        count=len(documents),
        report=report,
    )
    assert any(path.parent.samefile(tmp_path) and path.read_bytes().startswith(b"\x89PNG") for path in report.files), (
        tr(
            "The container drew a plot, but there is no PNG in the folder among {files}. Run pytest exercises/3b_6.",
            files=report.files,
        )
    )
    save_table(
        tr("Bonus: corpus report"), [{"documents": report.documents, "plots": len(report.files)}], simulated=True
    )
