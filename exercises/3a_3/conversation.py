"""Running the learner's loop on a script, and asking what became of it."""

from dojo.checking.tools import require_sendable

from .experiments import asking


class Conversation:
    """Each `run` starts a new history. `sent` is the requests of the last run that got a reply."""

    def __init__(self, impl, sim, client, model):
        self._run_conversation = impl.load("assistant/loop.py::run_conversation")
        self._sim, self._client, self._model = sim, client, model

    def run(self, steps, tools, **options):
        self._sim.clear_script()
        self._sim.script(*steps)
        self._earlier = len(self._sim.replies)
        self.messages, self._tools, self._options = asking(), tools, {"model": self._model, **options}
        self.outcome = self._run_conversation(self._client, self.messages, tools, **self._options)
        return self.outcome

    @property
    def sent(self):
        return self._sim.replies[self._earlier :]

    def require(self, ending, turns, situation, why):
        """The run ended so, says so, and left a history that can go on."""
        sent = len(self.sent)
        assert (self.outcome.ending, sent) == (ending, turns), (
            f"{situation}, the run should end as {ending!r} after {turns} request(s), but it ended as "
            f"{self.outcome.ending!r} after {sent}. {why}"
        )
        assert self.outcome.turns == sent, (
            f"{situation}, {sent} replies came back, but the Outcome has {self.outcome.turns}. "
            "Each one was paid for, so list them all, kept or not."
        )
        assert self.outcome.messages == self.messages, (
            "The list that was passed in is not the history that was returned. Add to `messages` in place, so that the "
            "caller still has the conversation after an exception."
        )
        self.require_sendable(f"a run that ended as {ending!r} ({situation[0].lower()}{situation[1:]})")

    def require_sendable(self, after):
        self._sim.clear_script()
        self._sim.script("Go on.")
        require_sendable(self._client, self.messages, self._tools, self._options["model"], after)
