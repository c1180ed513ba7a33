"""The inputs and the recomputed figures that the checks of this module share."""

from copy import deepcopy
from itertools import cycle

from dojo.checking.tools import require_same, words_in
from dojo.kit.graders import contains
from dojo.kit.hard_questions import HARD_QUESTIONS
from dojo.language import tr
from dojo.sim import Forever, Reply, Simulator

LEVELS = ("off", "low", "medium", "high")
BUDGETS = (1024, 4096)
TOOL = {"name": "count_trays", "description": "Counts the trays.", "input_schema": {"type": "object"}}
FORMAT = {"type": "json_schema", "schema": {"type": "object", "properties": {}, "additionalProperties": False}}


def request_for(model, max_tokens=4000, **more):
    return {"model": model, "max_tokens": max_tokens, "messages": [{"role": "user", "content": "Why?"}], **more}


def applied(function, request, *arguments):
    """The function's result, once it is known to have left its input alone."""
    given = deepcopy(request)
    result = function(given, *arguments)
    advice = tr("The caller may send that request again at another level. Build new dicts, nested ones too.")
    require_same(given, request, tr("After the call"), advice, where="request")
    return result


def four_of_five(request):
    """A scripted model that misses the last question at every level: offline, thinking earns nothing."""
    return next((case.expected for case in HARD_QUESTIONS[:-1] if case.prompt in request.question), "0")


def erratic(rng):
    """A scripted model whose answers, their length and their delay all vary. Some are cut off, refused or blank."""
    endings = cycle(["end_turn", "max_tokens", "end_turn", "refusal", "end_turn", "blank", "end_turn"])

    def step(request):
        right = next((case.expected for case in HARD_QUESTIONS if case.prompt in request.question), "0")
        working = f"It could be {right}. " * rng.randrange(1, 9)
        if (stop := next(endings)) == "blank":
            return Reply("\n", delay=rng.uniform(0, 4))
        return Reply(f"{working}\n{rng.choice([right, right, '0'])}", stop=stop, delay=rng.uniform(0, 4))

    return Forever(step)


def require_one_request_each(exchanges, cases, model):
    require_same(
        [[e.request["model"], *(words_in(m["content"]) for m in e.request["messages"])] for e in exchanges],
        [[model, case.prompt] for case in cases],
        tr("With each request written as [model, *messages]"),
        tr("Send each case once, to the model given, in a conversation of its own, with its prompt unchanged."),
        where="sent",
    )


def require_figures(row, exchanges, cases, situation, *more, real_clock):
    """Accuracy, cost, time and the figures named in `more` agree with the replies that really came back."""
    actual = {
        "accuracy": sum(map(_is_right, exchanges, cases)) / len(cases),
        "cost": sum(e.cost for e in exchanges),
        "thinking_tokens": sum(
            (e.usage.get("output_tokens_details") or {}).get("thinking_tokens", 0) for e in exchanges
        ),
        "output_tokens": sum(e.usage["output_tokens"] for e in exchanges),
    }
    names = ("accuracy", "cost", *more)
    require_same(
        {name: row[name] for name in names if name in row},
        {name: actual[name] for name in names},
        situation,
        tr("Let run_eval count: grade with gives_answer, and send through the client that it hands to your solver."),
        where="row",
    )
    seconds = sum(e.seconds for e in exchanges) / len(cases)
    # A real clock also sees the SDK's work and its waits between retries, which no exchange records.
    most = float("inf") if real_clock else seconds + 0.01
    assert seconds * 0.9 <= row.get("mean_seconds", -1) <= most, tr(
        "{situation}, a case took {seconds:.2f} s on average, but mean_seconds is {value}. Pass clock=clock to "
        "run_eval: offline, only that clock moves.",
        situation=situation,
        seconds=seconds,
        value=row.get("mean_seconds"),
    )


def memo_rows(impl, model, levels):
    """The learner's comparison on fixed questions, whatever the options of this run."""
    sim = Simulator().script(Forever(four_of_five))
    return impl.load("3b_3/step4_measure.py::compare_levels")(sim.client(), HARD_QUESTIONS, model, levels, sim.clock)


def _is_right(exchange, case):
    last_line = words_in(exchange.response["content"]).strip().rpartition("\n")[2]
    return exchange.response["stop_reason"] == "end_turn" and contains(last_line, case.expected)
