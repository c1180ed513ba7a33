"""The two things that code checks in a memo: every question is answered, and the figures are true."""

from collections.abc import Collection, Mapping

from dojo.course.figures import wrong_figures
from dojo.course.implementation import Implementation
from dojo.course.memo import parse_memo, unanswered
from dojo.errors import DojoError
from dojo.language import tr


class MemoChecks:
    def __init__(self, implementation: Implementation, unit: str) -> None:
        form = implementation.course.unit(unit).memo
        if form is None:
            raise DojoError(tr("{unit} has no [memo] table.", unit=unit))
        source = implementation.source(form.file)
        self._form = form
        self._table = tr("the gate's tables") if unit in implementation.course.gates else tr("the table of stage 4")
        self._file = implementation.course.shown(source.path)
        self._memo = parse_memo(source.text, form)

    def require_answers(self, *numbers: int) -> None:
        """These questions are answered; by default, all."""
        if problems := unanswered(self._memo, self._form, numbers):
            raise AssertionError("\n".join(f"{self._file}: {problem}" for problem in problems))

    def require_figures(
        self, results: Mapping[str, float], *others: Mapping[str, float], only: Collection[str] = ()
    ) -> None:
        """`results` are the figures, recomputed from the learner's own code. Any whole set of `others` will do too.

        With `only`, the memo's other figures are not compared, so that each can count in an item of its own.
        """
        names = only or self._form.figures
        if not set(names) <= set(results) <= set(self._form.figures):
            raise DojoError(tr("The check and the [memo] table of {file} name different figures.", file=self._file))
        compared = [{name: figures[name] for name in names} for figures in (results, *others)]
        wrong = (wrong_figures(self._memo, figures, self._file, self._form.figures) for figures in compared)
        if problems := min(wrong, key=len):
            advice = tr(
                "A decision is only as good as its figures. Take measured ones from {table}.", table=self._table
            )
            raise AssertionError("\n".join([*problems, advice]))
