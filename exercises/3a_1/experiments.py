"""The fixed inputs that the checks of this module share."""

from dojo.checking.tools import call
from dojo.kit.dates import Calendar
from dojo.kit.models import DEFAULT_MODEL
from dojo.sim import Call, Simulator

CITIES = {"toolu_oslo": "Oslo", "toolu_cairo": "Cairo"}
THERMOMETER = {
    "name": "get_temperature",
    "description": "Returns the temperature now in one city, in degrees Celsius.",
    "input_schema": {"type": "object", "properties": {"city": {"type": "string"}}, "required": ["city"]},
}


def answered_request(model, rng):
    """A valid second request of a round trip, with two calls and their results."""
    degrees = [rng.randrange(-12, 0), rng.randrange(20, 30)]
    results = [
        {"type": "tool_result", "tool_use_id": call_id, "content": f"{value} C"}
        for call_id, value in zip(CITIES, degrees, strict=True)
    ]
    messages = [
        {"role": "user", "content": "How warm is it in Oslo and in Cairo? Answer in one sentence."},
        {
            "role": "assistant",
            "content": [call(call_id, "get_temperature", city=city) for call_id, city in CITIES.items()],
        },
        {"role": "user", "content": results},
    ]
    return {"model": model, "max_tokens": 2048, "tools": [THERMOMETER], "messages": messages}


def expected_view(request):
    """A scripted model that believes its results, and pairs them with its calls by id."""
    return " ".join(
        f"I could not get {CITIES[result['tool_use_id']]}: {result['text']}"
        if result["is_error"]
        else f"{CITIES[result['tool_use_id']]} is at {result['text']}."
        for result in request.tool_results
    )


def tell_the_time(request):
    """A scripted model that looks at the clock if it can, and then answers."""
    return Call("get_current_datetime") if request.tools and not request.tool_results else "It is half past nine."


def memo_comparison(impl):
    """The learner's comparison on one question and one model, whatever the options of this run."""
    sim = Simulator().script(*[tell_the_time] * 3)
    compare = impl.load("3a_1/step4_measure.py::compare")
    return compare(sim.client(), "What is the exact time now?", Calendar(), DEFAULT_MODEL, sim.clock)
