"""Each rule refuses what it should, and its near neighbours are accepted."""

import anthropic
import pytest

from dojo.language import use_language

from .building import (
    BASE,
    CITE,
    CODE,
    MARK,
    MARK_1H,
    WEB,
    assistant,
    call,
    closed,
    document,
    encoded,
    found,
    png,
    post,
    result,
    text,
    tool,
    user,
)

OLD = {"model": "claude-haiku-4-5"}
BUDGET = {"thinking": {"type": "enabled", "budget_tokens": 1024}}
FORCED = {"tools": [tool()], "tool_choice": {"type": "any"}}
FORMAT = {"output_config": {"format": {"type": "json_schema", "schema": closed()}}}
STRING = {"type": "string"}
SEARCH = {"type": "server_tool_use", "id": "s", "name": "web_search", "input": {"query": "basil"}}


def chat(*messages):
    return {"messages": list(messages)}


def answered(*content):
    return chat(user("Hi"), assistant(call()), user(*content))


def strict(schema):
    return {"tools": [tool(schema=schema, strict=True)]}


def optional(count):
    return closed(**{f"p{n}": STRING for n in range(count)}) | {"required": []}


REFUSED = [
    (chat(), "at least one message"),
    ({"temperature": 0}, "temperature: Extra inputs"),
    (chat(user("Hi") | {"id": "msg"}), "messages.0.id: Extra inputs"),
    (chat({"role": "tool", "content": "x"}), "messages.0.role"),
    ({"system": None}, "system: Input should be a valid array"),
    ({"max_tokens": "5"}, "max_tokens: Input should be a valid integer"),
    (chat(user("")), "must be non-empty"),
    (chat(user(" \n")), "non-whitespace"),
    (chat(user("Hi"), assistant(" "), user("Hi")), "non-whitespace"),
    (chat(user("Hi"), assistant(), user("Hi")), "messages.1: all messages must have non-empty content"),
    (chat(user("Hi"), assistant("{")), "prefill"),
    (OLD | BUDGET | chat(user("Hi"), assistant("{")), "prefill"),
    (OLD | chat(user("Hi"), assistant("So ")), "trailing whitespace"),
    (chat(user("Hi"), assistant(document("x")), user("Hi")), "only be in `user`"),
    (chat(user(text("x", citations=[{"type": "char_location"}]))), "citations are not permitted"),
    (chat({"role": "system", "content": "x"}, user("Hi")), "must follow"),
    (OLD | chat(user("Hi"), {"role": "system", "content": "x"}), "not supported on this model"),
    (OLD | chat(user("word " * 250_000)), "prompt is too long"),
    ({"max_tokens": 128_001}, "maximum allowed number of output"),
    ({"max_tokens": 0, "stream": True}, "max_tokens: 0"),
    ({"stop_sequences": ["\n"]}, "stop sequence"),
    ({"tools": [tool("検索")]}, "should match pattern"),
    ({"tools": [tool(), tool()]}, "must be unique"),
    ({"tools": [{"name": "a"}]}, "input_schema: Field required"),
    ({"tools": [tool(schema={"type": "object", "anyOf": [{}]})]}, "at the top level"),
    ({"tools": [tool(schema=closed(a={"type": "str"}))]}, "JSON schema is invalid"),
    ({"tools": [tool(schema=closed(名前=STRING))]}, "Property keys"),
    ({"tools": [tool(schema=closed(a=STRING), input_examples=[{"a": 1}])]}, "input_examples.0"),
    ({"tools": [{"type": "text_editor_20250124", "name": "str_replace_editor"}]}, "does not support tool types"),
    ({"tools": [{"type": "text_editor_20250728", "name": "editor"}]}, "str_replace_based_edit_tool"),
    (answered("Hi"), "without `tool_result` blocks"),
    (answered("Hi", result()), "without `tool_result` blocks"),
    (chat(user("Hi"), assistant(call())), "without `tool_result` blocks"),
    (chat(user("Hi"), assistant(call(), "Done"), user(result())), "without `tool_result` blocks"),
    (answered(result("b")), "unexpected `tool_use_id`"),
    (answered(result(), result()), "single result"),
    (chat(user("Hi"), assistant(call(), call()), user(result())), "ids must be unique"),
    (chat(user("Hi"), assistant(call(input="{}")), user(result())), "input: Input should be a valid dict"),
    (answered(result(content={"a": 1})), "Input should be a valid"),
    (answered(result(content=["a"])), "Input should be a valid"),
    (answered(result(content="", is_error=True)), "cannot be empty"),
    (answered(result(content=[png()], is_error=True)), "must be type `text`"),
    (answered(result(status="failed", is_error=True)), "cannot both"),
    (answered(result(status="running")), "wait tool"),
    ({"tools": [tool()], "tool_choice": "any"}, "tool_choice"),
    ({"tool_choice": {"type": "none", "disable_parallel_tool_use": True}}, "Extra inputs"),
    ({"tool_choice": {"type": "any"}}, "while providing tools"),
    (FORCED | {"tool_choice": {"type": "tool", "name": "b"}}, "not found in provided tools"),
    (FORCED | {"model": "claude-sonnet-5-6"}, "not supported for this model"),
    (FORCED | OLD | BUDGET, "Thinking may not be enabled"),
    (strict({"type": "object"}), "additionalProperties"),
    (strict(closed(a={"type": "array", "items": {"type": "object"}})), "additionalProperties"),
    (strict(closed(a={"type": "integer", "minimum": 0})), "'minimum' is not supported"),
    (strict(closed(a={"type": "array", "minItems": 2})), "'minItems' is not supported"),
    (strict(closed(a={"$ref": "#"})), "Recursive"),
    (strict(closed(a={"$ref": "other.json"})), "External"),
    (strict(closed(a={"enum": [[1]]})), "Enum values"),
    (strict(closed(a=STRING | {"pattern": "(?=a)"})), "Lookaround"),
    (strict(closed(a=STRING | {"anyOf": [STRING]})), "cannot be combined"),
    (strict(closed(a=STRING | {"nullable": True})) | {"model": "claude-sonnet-5-6"}, "'nullable'"),
    (strict(closed(a=optional(13), b=optional(12))), "optional parameters (25)"),
    (strict(closed(**{f"p{n}": {"type": ["string", "null"]} for n in range(17)})), "union types (17)"),
    (strict(closed(**{f"p{n}": {"type": ["string", "null"]} for n in range(16)})), "too complex for compilation"),
    (FORCED | {"model": "claude-opus-4-8", "thinking": {"type": "adaptive"}}, "Thinking may not be enabled"),
    (FORCED | {"model": "claude-sonnet-4-6"} | BUDGET, "Thinking may not be enabled"),
    (chat(user(document("a", title="t" * 501))), "document.title: String should have at most 500 characters"),
    (OLD | {"inference_geo": "us"}, "does not support inference_geo"),
    ({"tools": [tool(f"t{n}", strict=True) for n in range(21)]}, "strict tools (21)"),
    (BUDGET, '"thinking.type.enabled" is not supported'),
    (OLD | {"thinking": {"type": "adaptive"}}, "adaptive thinking is not supported"),
    ({"model": "claude-sonnet-5-6", "thinking": {"type": "disabled"}}, "not supported"),
    (OLD | BUDGET | {"max_tokens": 1024}, "must be greater than"),
    (OLD | {"thinking": {"type": "enabled", "budget_tokens": 1023}}, "1024"),
    (OLD | {"output_config": {"effort": "low"}}, "effort"),
    ({"thinking": {"type": "disabled"}, "output_config": {"effort": "max"}}, "thinking is off"),
    ({"system": [text("x", **MARK)] * 4} | MARK, "A maximum of 4 blocks"),
    ({"tools": [tool(**MARK)], "system": [text("x", **MARK_1H)]}, "must not come after"),
    (chat(user(text("x", **MARK_1H))) | MARK, "conflicts"),
    (chat(user(text("", **MARK))), "cannot be set for empty text"),
    (answered(result(content=[text("x", **MARK)])), "within `tool_result.content`"),
    (chat(user(document("a", **CITE), document("b"))), "enabled or disabled on all"),
    (chat(user(document("a", **CITE))) | FORMAT, "Citations cannot be enabled"),
    (chat(user(found())), "at least 1 item"),
    (answered(result(content=[found("a"), text("b")])), "all of them must be"),
    (chat(user(found("a"))) | {"tools": [WEB]}, "when web search is used"),
    (chat(user(png(media_type="image/jpeg"))), "appears to be image/png"),
    (chat(user(png(8001, 1))), "8000 pixels"),
    (chat(user(*[png(2001, 1)] * 21)), "2000 pixels"),
    (OLD | chat(user(*[png()] * 101)), "100 images"),
    (chat(user(encoded("image", "image/png", b"text"))), "Could not process image"),
    (chat(user(encoded("document", "application/pdf", b"text"))), "PDF specified was not valid"),
    (chat(user({"type": "image", "source": png()["source"] | {"data": "b'AAAA'"}})), "invalid base64"),
    ({"tools": [WEB | {"allowed_domains": ["a.example"], "blocked_domains": ["b.example"]}]}, "both"),
    ({"tools": [WEB | {"allowed_domains": ["https://a.example"]}]}, "invalid domain"),
    ({"tools": [WEB | {"allowed_domains": ["*.example"]}]}, "invalid domain"),
    (chat(user("Hi"), assistant(SEARCH)), "does not provide that tool"),
    (chat(user("Hi"), assistant(SEARCH), user("Go on")) | {"tools": [WEB]}, "without a corresponding"),
]

ACCEPTED = [
    chat(user("One"), user("Two")),
    chat(user("Hi"), assistant()),
    chat(user("Hi"), {"role": "system", "content": "Be brief."}),
    OLD | chat(user("Hi"), assistant("{")),
    {"system": ""},
    {"max_tokens": 0},
    {"tool_choice": {"type": "none"}},
    FORCED,
    FORCED | {"model": "claude-sonnet-4-6", "thinking": {"type": "adaptive"}},
    FORCED | {"model": "claude-opus-4-6", "thinking": {"type": "adaptive"}},
    strict(closed(**{f"p{n}": {"type": ["string", "null"]} for n in range(15)})),
    chat(user(document("a", title="題" * 500))),
    answered(result(content=""), "And also"),
    chat(user("Hi"), assistant(" ", call("a"), call("b")), user(result("b")), user(result("a"))),
    chat(user("Hi"), assistant(text("x", citations=None), call(caller=None, toolset_name=None)), user(result())),
    {"tools": [tool(schema=closed(a={"type": "integer", "minimum": 0}, b=STRING | {"pattern": r"\p{L}"}))]},
    strict(closed(minimum=STRING, a=optional(12), b=optional(12))),
    {"tools": [tool(**MARK_1H)], "system": [text("x", **MARK)] * 2} | chat(user(text("x", **MARK))) | MARK,
    chat(user(document("a", **CITE), found("b"))),
    {"tools": [WEB | {"allowed_domains": ["a.example/docs/*"]}, CODE]},
    chat(user("Hi"), assistant(SEARCH)) | {"tools": [WEB]},
]


@pytest.mark.parametrize(("fields", "phrase"), REFUSED, ids=[phrase for _, phrase in REFUSED])
def test_a_broken_rule_is_a_400_with_an_explanation(sim, fields, phrase):
    exchange = post(sim, **fields)
    assert (exchange.status, exchange.error["type"]) == (400, "invalid_request_error")
    assert phrase in exchange.error["message"]
    [violation] = sim.violations
    assert violation.exchange is exchange
    assert violation.explanation


@pytest.mark.parametrize("fields", ACCEPTED)
def test_what_the_api_accepts_is_accepted(sim, fields):
    assert post(sim, **fields).status == 200, sim.violations


@pytest.mark.parametrize(
    "fields",
    [
        {"tools": [{"type": "web_fetch_20250910", "name": "web_fetch"}]},
        {"tools": [WEB | {"type": "web_search_20260318"}]},
        {"context_management": {}},
        chat(user({"type": "document", "source": {"type": "url", "url": "https://a.example/a.pdf"}})),
    ],
)
def test_an_unmodelled_feature_is_a_501_and_is_not_retried(sim, client, fields):
    with pytest.raises(anthropic.APIStatusError, match="not simulated"):
        client.messages.create(**BASE, messages=[user("Hi")], extra_body=fields)
    assert [exchange.status for exchange in sim.log] == [501]


def test_a_retired_model_is_not_found(client):
    with pytest.raises(anthropic.NotFoundError) as caught:
        client.messages.create(model="claude-3-haiku-20240307", max_tokens=9, messages=[user("Hi")])
    assert caught.value.request_id
    assert caught.value.response.headers["x-dojo-simulated"] == "true"


def test_a_bad_image_is_named_by_its_path(client):
    with pytest.raises(anthropic.BadRequestError) as caught:
        client.messages.create(**BASE, messages=[user("Look", encoded("image", "image/png", b"text"))])
    assert caught.value.error_code == "media_processing_failed"
    assert caught.value.details.paths == ["messages.0.content.1"]


def test_inference_in_the_us_costs_a_tenth_more(sim):
    for region in ("global", "us"):
        sim.script("Yes.").client().messages.create(**BASE | chat(user("Hi")), inference_geo=region)
    assert sim.log[1].cost == pytest.approx(1.1 * sim.log[0].cost)


def test_a_refusal_is_explained_in_japanese_and_keeps_the_apis_words(sim):
    use_language("ja")
    with pytest.raises(anthropic.BadRequestError, match="at least one message is required"):
        sim.client().messages.create(**BASE | {"messages": []})
    assert "ユーザーのメッセージ" in sim.violations[0].explanation


@pytest.mark.parametrize("model", ["claude-haiku-4-5", "claude-opus-4-5"])
def test_an_effort_that_the_model_lacks_is_explained_in_japanese(sim, model):
    hello = [{"role": "user", "content": "Hello"}]
    use_language("ja")
    with pytest.raises(anthropic.BadRequestError, match="does not support effort level"):
        sim.client().messages.create(**BASE | {"model": model, "messages": hello, "output_config": {"effort": "max"}})
    assert "指定でき" in sim.violations[0].explanation
