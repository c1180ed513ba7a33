"""Running the learner's loop on a script, and asking what became of it."""

from dojo.checking.stand_ins import replies_in_turn
from dojo.checking.tools import require_sendable
from dojo.language import tr

from .experiments import asking


class Conversation:
    """Each `run` starts a new history. `sent` is the requests of the last run that the simulator answered."""

    def __init__(self, impl, sim, client, model):
        self._run_conversation = impl.load("assistant/loop.py::run_conversation")
        self._sim, self._client, self._model = sim, client, model

    def run(self, steps, tools, **options):
        self._sim.clear_script()
        self._sim.script(*steps)
        self._stood_in = []
        return self._run(tools, options)

    def run_long(self, steps, tools, **options):
        """The same for many texts and calls. The simulator sees only the history that they leave."""
        with replies_in_turn(steps) as self._stood_in:
            return self._run(tools, options)

    def _run(self, tools, options):
        self._earlier = len(self._sim.replies)
        self.messages, self._tools, self._options = asking(), tools, {"model": self._model, **options}
        self.outcome = self._run_conversation(self._client, self.messages, tools, **self._options)
        return self.outcome

    @property
    def sent(self):
        return self._sim.replies[self._earlier :]

    def require(self, ending, turns, situation, why):
        """The run ended so, says so, and left a history that can go on."""
        sent = len(self.sent) + len(self._stood_in)
        assert (self.outcome.ending, sent) == (ending, turns), tr(
            "{situation}, the run should end as {ending!r} after {turns} request(s), but it ended as {ending2!r} "
            "after {sent}. {why}",
            situation=situation,
            ending=ending,
            turns=turns,
            ending2=self.outcome.ending,
            sent=sent,
            why=why,
        )
        assert self.outcome.turns == sent, tr(
            "{situation}, {sent} replies came back, but the Outcome has {turns}. Each one was paid for, so list "
            "them all, kept or not.",
            situation=situation,
            sent=sent,
            turns=self.outcome.turns,
        )
        assert self.outcome.messages == self.messages, tr(
            "The list that was passed in is not the history that was returned. Add to `messages` in place, so "
            "that the caller still has the conversation after an exception."
        )
        self.require_sendable(tr("a run that ended as {ending!r} ({situation})", ending=ending, situation=situation))

    def require_sendable(self, after):
        self._sim.clear_script()
        self._sim.script("Go on.")
        require_sendable(self._client, self.messages, self._tools, self._options["model"], after)
