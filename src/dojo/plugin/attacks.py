"""Grading a learner's attacks: they must hold on the reference, and fail on planted mistakes."""

from dataclasses import replace

from dojo.course.implementation import Implementation, reference
from dojo.course.mistakes import Mistake, mistakes_of
from dojo.course.tree import Tree
from dojo.language import current_language, tr, tr_in
from dojo.running.time_limit import TimeLimit, TimeLimitExceeded

MUTANT_TIME_LIMIT = 2.0


class Attacks:
    """An attack is a function without arguments that asserts something about the code that it imports.

    Its file is loaded afresh inside each tree, so those imports give that tree's classes and exceptions.
    """

    def __init__(self, learner: Implementation, unit: str) -> None:
        self._learner = learner
        self._mistakes = mistakes_of(learner.course, unit)

    def require(self, target: str, *exposes: str) -> None:
        """Fail unless the attack holds on the reference and exposes one of the mistakes named."""
        self._require_sound(target)
        mistakes = [self._mistakes[name] for name in exposes]
        if not any(self._exposes(target, mistake) for mistake in mistakes):
            raise AssertionError(
                tr(
                    "{value} passes on code with this mistake in it: {symptom}\nA test that cannot fail protects "
                    "nothing. Choose an input on which right and wrong code differ, and assert the right result.",
                    value=target.partition("::")[2],
                    symptom=tr_in(current_language(), mistakes[0].symptom),
                )
            )

    def _require_sound(self, target: str) -> None:
        try:
            self._run(target, None)
        except Exception as error:
            if not isinstance(error, SyntaxError | NotImplementedError):
                error.add_note(
                    tr(
                        "Your attack failed on the reference, which is correct code. Assert only what the "
                        "docstrings promise."
                    )
                )
            raise

    def _exposes(self, target: str, mistake: Mistake) -> bool:
        limit = TimeLimit(MUTANT_TIME_LIMIT)
        try:
            with limit:
                self._run(target, mistake)
        except TimeLimitExceeded as exceeded:
            if exceeded.limit is not limit:
                raise
        except KeyboardInterrupt:
            raise
        except BaseException:
            # `pytest.raises` fails with an exception that is not an `Exception`.
            return True
        else:
            return False
        return True

    def _run(self, target: str, mistake: Mistake | None) -> None:
        file = target.partition("::")[0]
        victim = reference(self._learner.course, mistake)
        replaced = {**victim.replaced, file: self._learner.source(file)}
        with Tree(replace(victim, replaced=replaced, helpers=self._learner.folder)) as tree:
            tree.load(target)()
