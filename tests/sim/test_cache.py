import pytest

from dojo.errors import DojoError
from dojo.kit import models

from .building import BASE, MARK, MARK_1H, assistant, call, post, result, text, tool, user

LONG = "A sentence that is here to take up room. " * 80
SYSTEM = [text(LONG, **MARK)]


def outcome(exchange):
    usage = exchange.usage
    return "read " * bool(usage["cache_read_input_tokens"]) + "write" * bool(usage["cache_creation_input_tokens"])


def test_a_marked_prefix_is_written_and_then_read_faster_and_for_less(sim, client):
    first, second = (post(sim, user(question), system=SYSTEM) for question in ("One", "Two"))
    assert first.usage["cache_creation_input_tokens"] == second.usage["cache_read_input_tokens"] > 0
    assert second.seconds < first.seconds
    assert second.cost < first.cost
    counted = client.messages.count_tokens(model=BASE["model"], system=SYSTEM, messages=[user("Two")])
    assert counted.input_tokens == second.usage["input_tokens"] + second.usage["cache_read_input_tokens"]


def test_nothing_is_cached_below_the_models_minimum(sim):
    assert outcome(post(sim, system=SYSTEM, model="claude-haiku-4-5")) == ""


@pytest.mark.parametrize(("mark", "seconds"), [(MARK, 300), (MARK_1H, 3600)])
def test_an_entry_lasts_its_lifetime_from_each_use(sim, mark, seconds):
    outcomes = []
    for wait in (0, seconds - 10, seconds - 10, seconds):
        sim.clock.advance(wait)
        outcomes.append(outcome(post(sim, system=[text(LONG, **mark)])))
    assert outcomes == ["write", "read ", "read ", "write"]


@pytest.mark.parametrize(
    ("change", "kept"),
    [
        ({}, 3),
        ({"tool_choice": {"type": "none"}}, 2),
        ({"output_config": {"effort": "low"}}, 2),
        ({"system": [text(LONG + "!", **MARK)]}, 1),
        ({"tools": [tool(description=LONG + "!", **MARK)]}, 0),
        ({"model": "claude-opus-5"}, 0),
    ],
)
def test_a_change_loses_its_own_part_and_all_after_it(sim, change, kept):
    stages = [{}, {"tools": [tool(description=LONG, **MARK)]}, {"system": SYSTEM}, MARK]
    fields, sizes = {}, []
    for stage in stages:
        fields |= stage
        usage = post(sim, **fields).usage
        sizes.append(usage["cache_read_input_tokens"] + usage["cache_creation_input_tokens"])
    assert post(sim, **fields | change).usage["cache_read_input_tokens"] == sizes[kept]


def test_automatic_caching_serves_a_growing_conversation_but_not_a_changing_question(sim):
    assert [outcome(post(sim, user(q), system=LONG, **MARK)) for q in ("One", "Two")] == ["write", "write"]
    assert outcome(post(sim, user("Two"), assistant("Yes"), user("More"), system=LONG, **MARK)) == "read write"


@pytest.mark.parametrize(("added", "expected"), [(19, "read write"), (20, "write")])
def test_a_read_looks_back_only_so_far(sim, added, expected):
    post(sim, user(LONG), **MARK)
    assert outcome(post(sim, user(LONG, *["More"] * added), **MARK)) == expected


def test_a_run_of_calls_or_results_is_one_position(sim):
    post(sim, user(LONG), **MARK)
    ids = [f"c{n}" for n in range(30)]
    assert outcome(post(sim, user(LONG), assistant(*map(call, ids)), user(*map(result, ids)), **MARK)) == "read write"


def test_writes_are_split_by_lifetime(sim):
    usage = post(sim, system=[text(LONG, **MARK_1H), text(LONG, **MARK)]).usage
    assert min(usage["cache_creation"].values()) > 500
    assert sum(usage["cache_creation"].values()) == usage["cache_creation_input_tokens"]


def test_diagnostics_name_what_changed(sim):
    asked = {"diagnostics": {"previous_message_id": post(sim, system=SYSTEM, diagnostics={}).response["id"]}}
    assert post(sim, system=SYSTEM, **asked).response["diagnostics"] is None
    assert post(sim, system="New", **asked).response["diagnostics"]["cache_miss_reason"]["type"] == "system_changed"


def test_cost_prices_each_kind_of_token_and_each_search():
    usage = {
        "input_tokens": 1000,
        "output_tokens": 100,
        "cache_read_input_tokens": 10_000,
        "cache_creation_input_tokens": 3000,
        "cache_creation": {"ephemeral_1h_input_tokens": 1000},
        "server_tool_use": {"web_search_requests": 2},
    }
    assert models.cost("claude-haiku-4-5-20251001", usage) == pytest.approx(0.001 + 0.0005 + 0.001 + 0.0045 + 0.02)
    assert models.cost("claude-haiku-5-5", {"input_tokens": 200_000}) == pytest.approx(0.1)
    with pytest.raises(DojoError, match="claude-2"):
        models.cost("claude-2", usage)
