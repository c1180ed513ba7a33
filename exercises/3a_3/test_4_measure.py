"""Stage 4: the learner's figures are recomputed from the requests that were really sent."""

from collections import Counter
from contextlib import nullcontext
from itertools import groupby
from statistics import median

import pytest

from dojo.checking.errors import raises
from dojo.checking.stand_ins import ReplyMemory, replies_in_turn
from dojo.checking.tools import Spy, reply_of, require_same, words_in
from dojo.kit.models import ALWAYS_THINKING_MODEL, DEFAULT_MODEL
from dojo.kit.outcome import Outcome
from dojo.language import tr
from dojo.sim import Call, Forever, Reply

from .experiments import PLANS, asking, assistant_tools, follow_the_plan, memo_profile

CUMULATIVE = "3a_3/step4_measure.py::cumulative_tokens"
PROFILE = "3a_3/step4_measure.py::profile"
LOOP = "assistant/loop.py::run_conversation"
DOCUMENT_TOOLS = "assistant/toolbox.py::document_tools"


def figures_of(api, questions, model):
    """What the exchanges show, once they are seen to be one run for each question."""
    by_question = groupby(api.answered, key=lambda exchange: words_in(exchange.request["messages"][0]["content"]))
    asked, runs = [], []
    for question, exchanges in by_question:
        asked.append(question)
        runs.append(list(exchanges))
    advice = tr("Run each question once, in a new list: on a shared history, later ones pay for the earlier ones.")
    require_same(
        asked, questions, tr("Going by the first message of each request"), advice, tr("the list of conversations")
    )
    used = {exchange.request["model"] for exchange in api.answered}
    assert used == {model}, tr(
        "The requests went to {used}, not to {model}. Pass the model on.", used=sorted(used), model=model
    )
    seconds = [sum(exchange.seconds for exchange in run) for run in runs]
    return {
        "turns": Counter(map(len, runs)),
        "answered": sum(run[-1].response["stop_reason"] in ("end_turn", "stop_sequence") for run in runs) / len(runs),
        "tokens": sum(e.usage["input_tokens"] + e.usage["output_tokens"] for e in api.answered),
        "median_seconds": median(seconds),
        "max_seconds": max(seconds),
    }


def row_of(figures):
    spread = [tr("{runs} of {turns}", runs=runs, turns=turns) for turns, runs in sorted(figures["turns"].items())]
    return figures | {"turns": ", ".join(spread)}


@pytest.mark.measure(CUMULATIVE)
def test_cumulative_tokens(impl, rng):
    """The running total covers the input and output of every turn."""
    tokens = [(rng.randrange(100, 900), rng.randrange(10, 90)) for _ in range(rng.randrange(3, 6))]
    require_same(
        impl.load(CUMULATIVE)(Outcome("answered", [], [reply_of(tokens=pair) for pair in tokens])),
        [sum(map(sum, tokens[: turn + 1])) for turn in range(len(tokens))],
        tr("For turns with (input, output) tokens of {tokens}", tokens=tokens),
        tr("A reply's usage covers its own request only, so keep a running total of both."),
    )

    stops = ("pause_turn", "schema_enforcement_failed", "max_tokens", "refusal")
    cached = reply_of(tokens=(7, 0))
    cached.usage.cache_read_input_tokens = cached.usage.cache_creation_input_tokens = 500
    for replies, wanted in [
        ([], []),
        ([cached] * 200, list(range(7, 1401, 7))),
        ([cached, reply_of(tokens=(0, 0))], [7, 7]),
        ([reply_of(tokens=(90_000, 10_000), stop=stop) for stop in stops], [100_000, 200_000, 300_000, 400_000]),
    ]:
        require_same(
            impl.load(CUMULATIVE)(Outcome("turn_cap", [], replies)),
            wanted,
            tr("After {count} replies", count=len(replies)),
            tr("Give one total for each reply, and count only its input_tokens and output_tokens."),
        )


@pytest.mark.measure(PROFILE, LOOP)
def test_runs_are_profiled(impl, sim, api, client, rng):
    """Runs of varied length and speed are measured. One meets the cap and one is refused."""
    plans = [[Call("look")] * rng.randrange(3) + ["Done."] for _ in range(4)]
    plans += [[Call("look")] * 4, ["refusal"]]
    rng.shuffle(plans)
    questions = {f"Question {number}": plan for number, plan in enumerate(plans)}

    def step(request):
        move = [*questions[request.question], *["Done."] * 40][sum(turn.role == "assistant" for turn in request.turns)]
        return Reply(move, stop="refusal" if move == "refusal" else None, delay=rng.uniform(1, 9))

    sim.script(Forever(step))
    profile, tools = impl.load(PROFILE), [Spy("look").tool]
    reported = profile(client, list(questions), tools, ALWAYS_THINKING_MODEL, api.clock, max_turns=4)
    actual = figures_of(api, list(questions), ALWAYS_THINKING_MODEL)
    assert max(actual["turns"]) == 4, tr(
        "With max_turns=4 the longest run took {turns}. Pass the cap on.", turns=max(actual["turns"])
    )
    advice = tr("Count every run, answered or not, and time each one by the clock that you are given.")
    require_same(reported, actual, tr("Going by the replies that came back"), advice)
    with raises(ValueError, tr("profile with no questions"), tr("A figure from no data would be believed.")):
        profile(client, [], tools, ALWAYS_THINKING_MODEL, api.clock)


@pytest.mark.measure(PROFILE, CUMULATIVE, LOOP, DOCUMENT_TOOLS)
@pytest.mark.live(requests=30)
@pytest.mark.time_limit(30)
def test_ten_questions_are_profiled(impl, sim, api, client, model, save_table):
    """The assistant answers ten questions with its document and date tools, and the figures are saved."""
    sim.script(Forever(follow_the_plan))
    memory = ReplyMemory(sim)
    with memory.in_use() if api.offline else nullcontext():
        reported = impl.load(PROFILE)(client, list(PLANS), assistant_tools(impl), model, api.clock)
    actual = figures_of(api, list(PLANS), model)
    # Real seconds include the tools and the SDK's retries, which the exchanges do not show.
    counts = ("turns", "answered", "tokens")
    given, wanted = ({name: figures[name] for name in counts} for figures in (reported, actual))
    require_same(given, wanted, tr("Going by the replies that came back"), tr("Count every turn of every run."))
    if not api.simulated:
        save_table(tr("Ten questions ({model})", model=model), [row_of(reported)], simulated=False)

    with memory.in_use():
        roomy = reported if api.offline and model == DEFAULT_MODEL else memo_profile(impl, sim, 10)
        tight = memo_profile(impl, sim, 3)
        longest = impl.load(LOOP)(sim.client(), asking(list(PLANS)[-1]), assistant_tools(impl), model=DEFAULT_MODEL)
    rows = [{"max_turns": 10, **row_of(roomy)}, {"max_turns": 3, **row_of(tight)}]
    save_table(tr('For your memo: ten questions ("3 of 2" is three runs of two turns)'), rows, simulated=True)
    rows = [
        {"turn": turn, "tokens so far": total} for turn, total in enumerate(impl.load(CUMULATIVE)(longest), start=1)
    ]
    save_table(tr("For your memo: the longest run"), rows, simulated=True)


@pytest.mark.measure(PROFILE, LOOP)
def test_repeated_questions_and_long_runs_are_profiled(impl, sim, client, clock, model, api):
    """A question that occurs twice is run twice, an empty answer is an answer, and a cap above ten holds."""
    unfinished = [Reply("So.", stop="pause_turn"), Reply("{", stop="schema_enforcement_failed")]
    steps = [*unfinished, *[Call("look")] * 9, "Done.", Reply(), Reply("It is", stop="max_tokens")]
    with replies_in_turn(steps) as replies:
        reported = impl.load(PROFILE)(client, ["Well?"] * 24, [Spy("look").tool], model, clock, max_turns=12)
    tokens = sum(reply.usage.input_tokens + reply.usage.output_tokens for reply in replies)
    require_same(
        {"turns": reported["turns"], "answered": reported["answered"], "tokens": reported["tokens"]},
        {"turns": {12: 1, 1: 23}, "answered": 23 / 24, "tokens": tokens},
        tr("Going by the replies that came back"),
        tr("Count every turn of every run."),
    )

    sim.script(*[Call("look")] * 10, Forever(Call("erase")))
    questions = [" Why?\n", "How?"]
    tools = [Spy("look").tool, Spy("erase", irreversible=True).tool]
    reported = impl.load(PROFILE)(client, questions, tools, model, clock)
    wanted = figures_of(api, questions, model) | {"turns": {10: 1, 3: 1}}
    require_same(
        reported,
        wanted,
        tr("With the default caps, and two runs that reach them"),
        tr("Count every turn of every run. Nobody is there to approve an irreversible call, so it fails."),
    )
