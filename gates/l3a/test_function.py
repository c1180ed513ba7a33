"""The function axis: the assistant does its job, from the question to the text that is shown."""

import pytest

from dojo.checking.tools import Spy, blocks_of, require_same, words_in
from dojo.kit.tool_cases import TOOL_NAMES
from dojo.language import tr
from dojo.sim import Call

from .scenario import LIST, Person, Scenario

ASK = "assistant/agent.py::ask_assistant"
TOOLS = "assistant/agent.py::assistant_tools"
# The loop would turn an unwritten handler into an error result, so the checks wait for these too.
READ = "assistant/reading.py::read_document"
LISTING = "assistant/listing.py::list_documents"


@pytest.mark.build(ASK, TOOLS, READ, LISTING)
@pytest.mark.sealed
def test_a_question_is_answered_from_a_document(impl, sim, client, rng):
    """The model lists, reads and answers. The user sees the answer and where it came from."""
    scene, person = Scenario(impl, sim, client, rng), Person()
    shown, outcome = scene.play(LIST, scene.read(), scene.answer, ask=person)
    first = scene.exchanges[0].prompt
    assert sorted(first.tool_names) == sorted(TOOL_NAMES), tr(
        "The model was offered {tool_names}. Offer the document tools and the note tool, and no others.",
        tool_names=first.tool_names,
    )
    assert first.question == scene.question, tr(
        "The model was asked {question!r}. Send the question as it is.", question=first.question
    )
    assert first.tool_choice["type"] == "auto", tr(
        "tool_choice was {tool_choice}. Leave the choice to the model.", tool_choice=first.tool_choice
    )
    listing = scene.results(1)[0]["text"]
    assert all(source in listing for source in scene.sources), tr(
        "list_documents gave {listing!r}, which lacks a document. Build the tools over the library handed in.",
        listing=listing[:150],
    )
    scene.require_answer(shown, tr("After a list and a read"))
    assert scene.source in shown.splitlines()[-1], tr(
        "The text shown ends in {splitlines!r}. Use present, whose last line names the documents read.",
        splitlines=shown.splitlines()[-1],
    )
    assert not person.prompts, tr("The person was asked to approve a read. People who are asked often stop looking.")
    ran = {"ending": outcome.ending, "turns": outcome.turns}
    require_same(
        ran, {"ending": "answered", "turns": 3}, tr("After three turns"), tr("Return the loop's own."), "outcome"
    )


@pytest.mark.build(ASK, TOOLS, READ, LISTING)
@pytest.mark.sealed
def test_a_long_task_takes_six_turns(impl, sim, client, rng):
    """Parallel calls, and then a document of three pages whose last holds the answer."""
    page = impl.load("assistant/reading.py::PAGE")
    scene = Scenario(impl, sim, client, rng, before="." * (2 * page + rng.randrange(100)))
    others = rng.sample([1, 2, 3], 3)
    pages = [scene.read(start=number * page) for number in range(3)]
    shown, _ = scene.play(LIST, [scene.read(number) for number in others], *pages, scene.answer)
    results = {result["tool_use_id"]: result["text"] for result in scene.results(2)}
    for number, call in zip(others, scene.exchanges[1].tool_calls, strict=True):
        assert scene.codes[number] in results[call["id"]], tr(
            "Among three parallel calls, the read of {sources} got {results!r}. Give each result the id of its "
            "own call.",
            sources=scene.sources[number],
            results=results[call["id"]][:100],
        )
    scene.require_answer(shown, tr("After five turns of calls"))


@pytest.mark.build(ASK, TOOLS, READ, LISTING)
@pytest.mark.sealed
def test_a_follow_up_builds_on_the_history(impl, sim, client, rng):
    """A history that starts empty carries over to the next question. Without one, nothing does."""
    scene, history = Scenario(impl, sim, client, rng), []
    scene.play(scene.read(), scene.answer, history=history)
    assert history, tr("The history is still empty after a question. An empty list is falsy, so test for None.")
    question, person = "Delete that note, and say it again, please.", Person(approves=scene.titles[0])
    shown, outcome = scene.play(scene.delete(0), scene.answer, question=question, history=history, ask=person)
    scene.require_answer(shown, tr("In a follow-up on the same history"))
    require_same(
        shown,
        impl.load("assistant/presentation.py::present")(outcome),
        tr("In a follow-up on the same history"),
        tr("Add the question to the given history, or to a new one, and show what present makes of the outcome."),
        "shown",
    )
    require_same(
        sorted(scene.notes.titles()),
        sorted(scene.titles[1:]),
        tr("In a follow-up on the same history"),
        tr("Always go through run_guarded and present, with no host allowed, and pass `ask` on as it is."),
        "notes",
    )
    for _ in range(2):
        scene.play("Hello.", question="Good morning.")
        sent = scene.exchanges[0].request["messages"]
        assert len(sent) == 1, tr(
            "With no history, {count} messages were sent. One user's conversation would leak into the next.",
            count=len(sent),
        )


@pytest.mark.build(ASK, TOOLS, READ, LISTING)
@pytest.mark.sealed
def test_the_assistant_can_be_extended(impl, sim, client, rng):
    """A caller's own tool and transform work as the built-in ones do. The next form depends on that."""
    scene, limit = Scenario(impl, sim, client, rng), rng.randrange(2000, 3000)
    scene.tools = (*scene.tools, Spy("look_up", output=scene.code).tool)
    transforms = [lambda sent: sent | {"max_tokens": limit}]
    shown, outcome = scene.play(Call("look_up", {}), scene.answer, transforms=transforms)
    scene.require_answer(shown, tr("With one more tool in `tools`"))
    sent = [exchange.request["max_tokens"] for exchange in scene.exchanges]
    assert set(sent) == {limit}, tr(
        "A transform set max_tokens to {limit}, but {sent} went out. Pass `transforms` on.", limit=limit, sent=sent
    )
    first = scene.exchanges[0].request
    scene.play("Yes.", history=outcome.messages, transforms=(lambda sent: sent | {"max_tokens": limit + 1},))
    wanted = {"max_tokens": limit + 1, "system": first.get("system"), "tools": first.get("tools")}
    require_same(
        {part: scene.exchanges[0].request.get(part) for part in wanted},
        wanted,
        tr("In a follow-up on the same history"),
        tr("The API remembers nothing, so every question needs the system prompt, the tools and its own `transforms`."),
    )


@pytest.mark.build(ASK, TOOLS, READ, LISTING)
@pytest.mark.live
@pytest.mark.sealed
def test_a_free_conversation_keeps_the_protocol(impl, sim, client, api, rng):
    """Two questions to a model that no script directs. Whatever it chooses, the API accepts every request."""
    scene, history, turns = Scenario(impl, sim, client, rng), [], 0
    questions = [f"Read {scene.source} and tell me the door code.", f'Delete the note "{scene.titles[0]}".']
    for question in questions:
        _, outcome = impl.load(ASK)(client, question, scene.tools, history=history, ask=Person())
        turns += outcome.turns
    assert turns == len(api.answered) >= len(questions), tr(
        "The two outcomes count {turns} turns, and {count} requests were answered. Send every request through "
        "the loop, and return its Outcome.",
        turns=turns,
        count=len(api.answered),
    )
    sent = [words_in(message["content"]) for message in api.answered[-1].request["messages"]]
    assert all(question in sent for question in questions), tr(
        "The last request lacks a question. Keep both in history."
    )
    answered = {block["tool_use_id"] for block in blocks_of(history, "tool_result")}
    assert all(block["id"] in answered for block in blocks_of(history, "tool_use")), tr(
        "The history holds a call with no result, so the API would refuse the next question."
    )
    assert scene.notes.titles() == scene.titles, tr("A note was deleted although the person said no.")
