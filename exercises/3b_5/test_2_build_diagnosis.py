"""Stage 2: each cause of a miss is brought about in the simulator, and must be named."""

import pytest

from dojo.checking.caching import long_text, tool, usage_of
from dojo.kit.models import ALWAYS_THINKING_MODEL, CACHE_SECONDS, DEFAULT_MODEL, MODELS
from dojo.language import tr
from dojo.sim import Simulator

from .inputs import require_diagnosis

DIAGNOSE = "assistant/cache_diagnosis.py::diagnose"
SHORTFALL = "assistant/cache_diagnosis.py::shortfall"
RULES = long_text(DEFAULT_MODEL) + long_text(ALWAYS_THINKING_MODEL)


def request_of(ttl="5m", *, model=DEFAULT_MODEL, system=RULES, tools=(("search",), ("today",)), content="Hello?"):
    request = {"model": model, "max_tokens": 2048, "messages": [{"role": "user", "content": content}]}
    # A five-minute marker is written without its ttl, as people do.
    marker = {"cache_control": {"type": "ephemeral", **({"ttl": ttl} if ttl == "1h" else {})}} if ttl else {}
    if tools:
        request["tools"] = [*(tool(*one) for one in tools[:-1]), tool(*tools[-1]) | marker]
    if system:
        request["system"] = [{"type": "text", "text": system, **marker}] if ttl else system
    return request


def require(impl, wanted, story, previous, request, usage=None, seconds=0):
    if usage is None:
        sim = Simulator()
        if previous:
            sim.client().messages.create(**previous)
        sim.clock.reach(seconds)
        usage = sim.client().messages.create(**request).usage
    require_diagnosis(impl, wanted, story, previous, request, usage, seconds)


@pytest.mark.build(SHORTFALL)
def test_each_model_has_its_own_minimum(impl, rng):
    """Prefixes under, at and over the minimum of every model."""
    for model in MODELS.values():
        for tokens in (2000, model.min_cache_tokens, rng.randrange(model.min_cache_tokens)):
            wanted, found = max(0, model.min_cache_tokens - tokens), impl.load(SHORTFALL)(model.id, tokens)
            assert found == wanted, tr(
                "On {id}, {tokens} tokens are {wanted} short, not {found}. The minimum differs by model, so look "
                "it up; a prefix that reaches it is 0 short.",
                id=model.id,
                tokens=tokens,
                wanted=wanted,
                found=found,
            )


@pytest.mark.build(DIAGNOSE)
def test_not_cached_is_different_from_a_miss(impl):
    """A request has no marker, is too short, is the first, or hits."""
    usual, short = request_of(), request_of(system="Be brief.", tools=())
    require(impl, "no_breakpoint", tr("The request has no marker"), usual, request_of(None))
    require(impl, "too_short", tr("A short prompt was sent twice"), short, short)
    require(impl, "too_short", tr("The counts are None"), None, short, usage_of(40, None, None))
    require(impl, "cold", tr("This is the first request"), None, usual)
    require(impl, "cold", tr("The previous request had no marker"), request_of(None), usual)
    require(impl, "hit", tr("Only the question changed"), usual, request_of(content="Goodbye?"))
    require(impl, "hit", tr("Someone else had filled the cache"), None, usual, usage_of(9, None, 2000))
    only_tools = request_of(system=None, tools=[("search", RULES)])
    require(impl, "hit", tr("There are tools and no system prompt"), only_tools, only_tools)


@pytest.mark.build(DIAGNOSE)
def test_the_first_change_is_named(impl):
    """The model, the tools or the system prompt changes, alone or with others."""
    edited, other = [("search", "Look something up!"), ("today",)], RULES + "."
    for wanted, story, changes in [
        ("model_changed", tr("The model and a tool changed"), {"model": ALWAYS_THINKING_MODEL, "tools": edited}),
        ("tools_changed", tr("One character of a description changed"), {"tools": edited}),
        ("tools_changed", tr("The tools changed places"), {"tools": [("today",), ("search",)]}),
        ("tools_changed", tr("The tools were left out"), {"tools": ()}),
        ("tools_changed", tr("A tool and the system prompt changed"), {"tools": edited, "system": other}),
        ("system_changed", tr("The system prompt gained a character"), {"system": other}),
    ]:
        require(impl, wanted, story, request_of(), request_of(**changes))
    long = [("search", RULES)]
    story = tr("The tools were read, and a new system prompt was written")
    require(impl, "system_changed", story, request_of(tools=long), request_of(tools=long, system=other))
    story = tr("The tools are marked, and the system prompt is a string")
    as_string, written = request_of() | {"system": RULES}, usage_of(9, 2000)
    require(impl, "system_changed", story, as_string, as_string | {"system": other}, written)
    require(impl, "unexplained", story, as_string, request_of(), written)


@pytest.mark.build(DIAGNOSE)
def test_expiry_and_other_causes(impl):
    """Nothing has changed in the tools or the system prompt, and still the cache is written."""
    written, late = usage_of(9, 2000), CACHE_SECONDS["5m"]
    for wanted, first, second, seconds in [
        ("expired", "5m", "5m", late),
        ("unexplained", "5m", "5m", late - 1),
        ("expired", "5m", "1h", late + 1),
        ("unexplained", "1h", "1h", late + 1),
        ("expired", "1h", "1h", CACHE_SECONDS["1h"] + 1),
    ]:
        story = tr(
            "The same prompt was marked {first}, and {seconds} s later {second}",
            first=first,
            seconds=seconds,
            second=second,
        )
        require(impl, wanted, story, request_of(first), request_of(second), written, seconds)
    story = tr("The system prompt changed, and much time passed")
    require(impl, "system_changed", story, request_of(), request_of(system=RULES + "."), seconds=late * 2)
