"""The chat helpers, structured answers and the eval harness, against replies that each test dictates."""

import gzip
import json

import httpx2
import pytest
from anthropic import Anthropic, InternalServerError

from dojo.errors import DojoError
from dojo.kit.chat import add_assistant_message, add_user_message, chat, text_from_message
from dojo.kit.evals import Case, run_eval
from dojo.kit.graders import calls_tool, contains, equals
from dojo.kit.models import DEFAULT_MODEL, cost
from dojo.kit.structured import Answer, UnusableAnswer, ask_structured

HELLO = [{"role": "user", "content": "Hello"}]
USAGE = {"input_tokens": 10, "output_tokens": 5, "cache_read_input_tokens": 700}
THINKING = {"type": "thinking", "thinking": "", "signature": "sig"}
CALL = {"type": "tool_use", "id": "toolu_1", "name": "search", "input": {}}
ANSWER = '{"answer": "Yes", "key_points": [], "answerable": true}'


def reply(*blocks, stop="end_turn"):
    content = [{"type": "text", "text": block} if isinstance(block, str) else block for block in blocks]
    return {"type": "message", "role": "assistant", "content": content, "stop_reason": stop, "usage": USAGE}


class Api:
    """Each reply takes two seconds. One that is not a dict is a whole response."""

    def __init__(self, *replies, headers=None):
        self.replies, self.requests, self.now, self.headers = list(replies), [], 0.0, headers
        http_client = httpx2.Client(transport=httpx2.MockTransport(self.handle))
        self.client = Anthropic(api_key="k", base_url="http://127.0.0.1:0", http_client=http_client, max_retries=0)

    def handle(self, request):
        self.requests.append(json.loads(request.content))
        self.now += 2
        answer = self.replies.pop(0)
        return httpx2.Response(200, json=answer, headers=self.headers) if isinstance(answer, dict) else answer


def ask(client, prompt):
    return chat(client, [{"role": "user", "content": prompt}])


def test_chat_leaves_out_none_and_follows_the_chosen_model(monkeypatch):
    monkeypatch.setenv("DOJO_MODEL", "claude-sonnet-4-6")
    api = Api(reply("Hi"))
    chat(api.client, HELLO, system=None, stop_sequences=["."])
    assert api.requests == [
        {"model": "claude-sonnet-4-6", "max_tokens": 4096, "messages": HELLO, "stop_sequences": ["."]}
    ]


def test_a_reply_goes_back_with_every_block_and_one_block_becomes_a_list():
    api, messages = Api(reply(THINKING, CALL), reply("Done")), list(HELLO)
    result = {"type": "tool_result", "tool_use_id": "toolu_1", "content": "ok"}
    add_assistant_message(messages, chat(api.client, messages))
    add_user_message(messages, result)
    chat(api.client, messages)
    assert [message["content"] for message in api.requests[1]["messages"]] == ["Hello", [THINKING, CALL], [result]]


def test_text_split_by_citations_runs_on():
    message = ask(Api(reply(THINKING, "Looking.", CALL, "It is ", "12", ".")).client, "?")
    assert text_from_message(message) == "Looking.\nIt is 12."
    assert calls_tool(message, "search") and not calls_tool(message, None)


def test_a_structured_answer_keeps_the_effort_and_is_resent_once_after_failed_enforcement():
    api = Api(reply("{}", stop="schema_enforcement_failed"), reply(THINKING, ANSWER))
    assert ask_structured(api.client, HELLO, Answer, output_config={"effort": "low"}).answer == "Yes"
    config = api.requests[0]["output_config"]
    assert (config["effort"], config["format"]["schema"]["additionalProperties"]) == ("low", False)
    assert api.requests[0] == api.requests[1]


@pytest.mark.parametrize(
    ("bad", "words"),
    [
        (reply('{"ans', stop="max_tokens"), "Raise max_tokens"),
        (reply(stop="refusal"), "refusal"),
        (reply("{}"), "answer"),
    ],
)
def test_an_unusable_answer_says_why(bad, words):
    with pytest.raises(UnusableAnswer, match=words):
        ask_structured(Api(bad).client, HELLO, Answer)


@pytest.mark.parametrize("simulated", [True, False])
def test_an_eval_counts_every_request_of_each_case(simulated):
    api = Api(reply("a"), reply("Paris"), reply("Rome"), headers={"x-dojo-simulated": "true"} if simulated else None)

    def solve(client, prompt):
        return [ask(client, prompt) for _ in range(int(prompt))][-1]

    report = run_eval(api.client, [Case("2", "paris"), Case("1", "Oslo")], solve, equals, clock=lambda: api.now)
    figures = [(r.passed, r.requests, r.input_tokens, r.cache_read_tokens, r.seconds) for r in report.results]
    assert figures == [(True, 2, 20, 1400, 4), (False, 1, 10, 700, 2)]
    expected = {"accuracy": 0.5, "input_tokens": 30, "output_tokens": 15, "mean_seconds": 3}
    assert report.row() == pytest.approx(expected | {"cost": 3 * cost(DEFAULT_MODEL, USAGE)})
    assert report.simulated is simulated


def test_an_eval_counts_a_compressed_stream():
    events = [
        {"type": "message_start", "message": reply(stop=None)},
        {"type": "message_delta", "delta": {"stop_reason": "end_turn"}, "usage": {"output_tokens": 42}},
    ]
    body = gzip.compress("".join(f"event: {e['type']}\ndata: {json.dumps(e)}\n\n" for e in events).encode())
    headers = {"content-type": "text/event-stream", "content-encoding": "gzip"}
    api = Api(httpx2.Response(200, headers=headers, content=iter([body[:20], body[20:]])))

    def solve(client, prompt):
        return list(client.messages.create(model=DEFAULT_MODEL, max_tokens=99, messages=HELLO, stream=True))

    report = run_eval(api.client, [Case("?")], solve, lambda output, _: len(output) == 2)
    assert (report.accuracy, report.input_tokens, report.output_tokens) == (1, 10, 42)


def test_an_unusable_answer_scores_zero_but_an_outage_ends_the_eval():
    def solve(client, prompt):
        return ask_structured(client, HELLO, Answer).answer

    (result,) = run_eval(Api(reply(stop="refusal")).client, [Case("?", "Yes")], solve, equals).results
    assert (result.score, result.requests) == (0, 1) and "refusal" in result.error
    with pytest.raises(InternalServerError):
        run_eval(Api(httpx2.Response(500)).client, [Case("?", "Yes")], solve, equals)


def test_no_cases_and_a_score_out_of_range_are_refused():
    with pytest.raises(DojoError, match="at least one"):
        run_eval(Api().client, [], ask, equals)
    with pytest.raises(DojoError, match="gave 7"):
        run_eval(Api(reply("a")).client, [Case("?")], ask, lambda *_: 7)


@pytest.mark.parametrize(
    ("text", "phrase", "found"),
    [
        ("約１２件です", "12", True),
        ("It is 12.", "12", True),
        ("120, 3.12 or 12,500", "12", False),
        ("I know", "no", False),
        ("NEW\n York", ["new york", "york"], True),
        ("New York", ["new york", "paris"], False),
        ("障害の原因は停電です", "停電", True),
    ],
)
def test_contains_matches_whole_words_and_numbers(text, phrase, found):
    assert contains(text, phrase) is found
