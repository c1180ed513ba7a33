import pytest

from dojo.kit.models import BUDGET_THINKING_MODEL
from dojo.kit.streams import assemble
from dojo.sim import Simulator, Thinking

REQUEST = {
    "model": BUDGET_THINKING_MODEL,
    "max_tokens": 2048,
    "thinking": {"type": "enabled", "budget_tokens": 1024},
    "messages": [{"role": "user", "content": "Hello."}],
}


def ask(**options):
    client = Simulator().script([Thinking("A greeting calls for a greeting."), "Hello to you as well, 葉."]).client()
    return client.messages.create(**REQUEST, **options)


def test_the_events_add_up_to_the_unstreamed_reply_and_stay_as_they_were():
    events = list(ask(stream=True))
    assert assemble(events).model_dump() == assemble(events).model_dump() == ask().model_dump()


def test_events_that_end_early_have_no_stop_reason():
    assert assemble(list(ask(stream=True))[:-2]).stop_reason is None


def test_no_events_are_no_reply():
    with pytest.raises(ConnectionError, match="message_start"):
        assemble([])
