"""Stage 2: schemas are checked by their structure and by the API's rules. What a description says is the learner's."""

import re
import string
import unicodedata
from copy import deepcopy

import pytest
from jsonschema import Draft202012Validator

from dojo.checking.errors import raises
from dojo.checking.generators import MESSY_NAMES
from dojo.checking.tools import plain, require_same
from dojo.kit.tools import ToolError
from dojo.kit.words import count_words
from dojo.language import tr

from .sentences import count_sentences

STRICT = "assistant/strict.py::strict_tool"
CHECK = "assistant/arguments.py::check_arguments"
LIST = "assistant/schemas.py::list_documents_schema"
READ = "assistant/schemas.py::read_document_schema"
SEARCH = "assistant/schemas.py::search_documents_schema"
DELETE = "assistant/schemas.py::delete_note_schema"

# A bound may be worded in any way, in either language.
LOWER_BOUND = r"(?i)(?<!\d)1(?!\d)|\bone\b|positive|exclusive|(than|above|over|>) ?(0|zero)|一|正の|0 ?より"
UPPER_BOUND = r"(?i)(?<!\d)10[01](?!\d)|hundred|百"
# A title, a source, a keyword or a query can be any of these.
ORDINARY_STRINGS = (*(f"Why{mark}" for mark in string.punctuation), *MESSY_NAMES, "7", "葉", "Plan " * 40 + "🌱")


def tool(schema):
    return {"name": "order", "description": "Places an order.", "input_schema": schema}


def object_of(closed=False, **properties):
    return {"type": "object", "properties": properties, **({"additionalProperties": False} if closed else {})}


def nested(closed):
    """An object in every place where one can stand."""

    def leaf():
        return object_of(closed, name={"type": "string"})

    schema = object_of(
        closed,
        address=object_of(closed, city=leaf()),
        lines={"type": "array", "items": leaf()},
        payer={"anyOf": [leaf(), {"type": "null"}]},
        gift={"allOf": [leaf()]},
        coupon=leaf() | {"type": ["object", "null"]},
        shop={"$ref": "#/$defs/shop"},
        extras={"type": "object", "additionalProperties": not closed},
    )
    return schema | {"required": ["lines"], "$defs": {"shop": leaf()}}


def offer(client, model, definition):
    client.messages.create(
        model=model, max_tokens=1024, tools=[definition], messages=[{"role": "user", "content": "Hi"}]
    )


@pytest.mark.build(STRICT)
def test_every_object_is_closed(impl):
    """Objects at every depth are closed, and nothing else changes."""
    require_same(
        impl.load(STRICT)(tool(nested(closed=False))),
        tool(nested(closed=True)) | {"strict": True},
        tr("For a tool with nested objects"),
        tr("Set strict, close every object, and change nothing else: one open object gets every request a 400."),
    )


@pytest.mark.build(STRICT)
def test_bounds_move_into_descriptions(impl, sim, client, model, rng):
    """Each bound leaves the schema, and its value appears in the description."""
    kinds = dict.fromkeys(["minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf"], "integer")
    kinds |= {"minLength": "string", "maxLength": "string", "minItems": "array", "maxItems": "array"}
    cases = [(kind, {keyword: rng.randrange(11, 999)}) for keyword, kind in kinds.items()]
    for number, (kind, bounds) in enumerate([*cases, ("integer", {"minimum": 0, "maximum": 77})]):
        said = {"description": "How much."} if number % 2 else {}
        shape = {"type": kind, **({"items": {"type": "string"}} if kind == "array" else {})}
        strict = impl.load(STRICT)(tool(object_of(sizes={"type": "array", "items": shape | said | bounds})))
        size = strict["input_schema"]["properties"]["sizes"]["items"]
        for keyword in bounds:
            assert keyword not in size, tr(
                "{keyword} is still in the schema of an array's items. A strict tool may not have it, so every "
                "request would get a 400. Move it into the description.",
                keyword=keyword,
            )
        for part in [*map(str, bounds.values()), *said.values()]:
            assert part in size.get("description", ""), tr(
                "For {said} the description became {value!r}, without {part!r}. The model can keep only to what "
                "it is told: add the bound to whatever was there.",
                said=said | bounds,
                value=size.get("description"),
                part=part,
            )
    sim.script("Hello.")
    offer(client, model, strict)


@pytest.mark.build(STRICT)
def test_names_and_data_are_not_keywords(impl):
    """A property may be named like a keyword, and a default value may look like a schema."""

    def schema(closed):
        names = {name: {"type": "integer"} for name in ("minimum", "maxLength", "type", "properties", "items")}
        return object_of(closed, range=object_of(closed, **names) | {"default": {"minimum": 1}})

    require_same(
        impl.load(STRICT)(tool(schema(closed=False)))["input_schema"],
        schema(closed=True),
        tr("For properties with names such as 'minimum'"),
        tr("The keys of `properties` are names and a `default` is data. Visit only the places that hold schemas."),
        where="input_schema",
    )


@pytest.mark.build(STRICT)
def test_the_original_is_left_alone(impl):
    """The definition that was passed in is unchanged at every depth."""
    original = tool(object_of(line=object_of(count={"type": "integer", "minimum": 1})))
    given = deepcopy(original)
    impl.load(STRICT)(given)
    advice = tr(
        "Whoever checks input against it would lose its bounds. A shallow copy shares the inner dicts: use deepcopy."
    )
    require_same(given, original, tr("After strict_tool"), advice, where=tr("the original"))


@pytest.mark.build(STRICT)
def test_the_root_must_be_a_plain_object(impl):
    """A union at the root, or a root that is no object, is refused at once."""
    either = [{"required": ["id"]}, {"required": ["title"]}]
    roots = {tr("has {word}", word=word): object_of() | {word: either} for word in ("anyOf", "oneOf", "allOf")}
    for what, root in (roots | {tr("is a string"): {"type": "string"}, tr("has no type"): {"properties": {}}}).items():
        why = tr("The API would refuse the whole list of tools, even for requests that never use this one.")
        with raises(ValueError, tr("A schema whose root {what}", what=what), why):
            impl.load(STRICT)(tool(root))


@pytest.fixture
def require_schema(impl, sim, client, model):
    def require(target, types, required, example):
        definition, name = plain(impl.load(target)()), target.partition("::")[2].removesuffix("_schema")
        assert definition["name"] == name, tr(
            "The tool is named {name!r}. Calls are routed by {name2!r}.", name=definition["name"], name2=name
        )
        schema, sentences = definition["input_schema"], count_sentences(definition.get("description", ""))
        assert sentences >= 3, tr(
            "The description of {name} has {sentences} sentence(s). It is all that the model has to choose by: "
            "say what the tool does, when to use it, and what it returns, each in a sentence with a full stop.",
            name=name,
            sentences=sentences,
        )
        require_same(
            {argument: part.get("type") for argument, part in schema.get("properties", {}).items()},
            types,
            tr("In {name}", name=name),
            tr("The handler takes exactly the docstring's arguments, so with any others a valid call would crash it."),
            where=tr("the table of property types"),
        )
        assert sorted(schema.get("required", [])) == required, tr(
            "{name} requires {value}, and should require {required}. The model leaves out what is not required, "
            "and makes up a value for what is.",
            name=name,
            value=schema.get("required", []),
            required=required,
        )
        for argument, part in schema["properties"].items():
            assert count_words(part.get("description", "")) >= 3, tr(
                "The argument {argument} of {name} is described as {value!r}. The model has to guess what is not "
                "said: give its meaning, its form, and what happens without it.",
                argument=argument,
                name=name,
                value=part.get("description", ""),
            )
        assert definition.get("strict") is True, tr(
            "{name} is not strict, so its input may not fit. Use strict_tool.", name=name
        )
        sim.script("Hello.")
        offer(client, model, definition)
        [argument] = [argument for argument, kind in types.items() if kind == "string"]
        validator = Draft202012Validator(schema)
        for valid in (example, *(example | {argument: words} for words in ORDINARY_STRINGS)):
            for error in validator.iter_errors(valid):
                raise AssertionError(
                    tr(
                        "The schema of {name} rules out the valid input {example}: {message}.",
                        name=name,
                        example=valid,
                        message=error.message,
                    )
                )

    return require


@pytest.mark.build(LIST)
def test_list_documents_schema(impl, require_schema):
    """The tool is described, strict, and in step with its handler."""
    require_schema(LIST, {"keyword": "string", "limit": "integer"}, [], {"keyword": "店舗", "limit": 100})
    definition = plain(impl.load(LIST)())
    of_limit = definition["input_schema"]["properties"]["limit"]["description"]
    of_limit, of_tool = (unicodedata.normalize("NFKC", words) for words in (of_limit, definition["description"]))
    said = of_limit + of_tool * bool(re.search(UPPER_BOUND, of_tool))
    assert re.search(LOWER_BOUND, said) and re.search(UPPER_BOUND, said), tr(
        "limit is described as {said!r}, which does not say that it runs from 1 to 100. The model would learn that "
        "only from an error. Give it a minimum and a maximum for strict_tool to move, or describe both in words.",
        said=of_limit,
    )


@pytest.mark.build(READ)
def test_read_document_schema(require_schema):
    """The tool is described, strict, and in step with its handler."""
    require_schema(READ, {"source": "string", "start": "integer"}, ["source"], {"source": "議事録 1.txt", "start": 0})


@pytest.mark.build(SEARCH)
def test_search_documents_schema(require_schema):
    """The tool is described, strict, and in step with its handler."""
    require_schema(SEARCH, {"query": "string"}, ["query"], {"query": "INC-4471 の原因は？"})


@pytest.mark.build(DELETE)
def test_delete_note_schema(require_schema):
    """The tool is described and strict, and has no argument by which the model could approve its own call."""
    require_schema(DELETE, {"title": "string"}, ["title"], {"title": "Plan (old)"})


ORDER = object_of(
    closed=True,
    product={"type": "string"},
    quantity={"type": "integer", "minimum": 1},
    speed={"type": "string", "enum": ["normal", "express"]},
    force={"type": "boolean"},
    address=object_of(closed=True, postcode={"type": "string"}),
) | {"required": ["product"]}


def objection(impl, arguments):
    try:
        impl.load(CHECK)(tool(ORDER), arguments)
    except ToolError as error:
        return str(error)
    return None


@pytest.mark.build(CHECK)
def test_valid_input_is_accepted(impl):
    """Input that fits passes unchanged, and a tool without an input_schema takes anything."""
    for arguments in (
        {"product": ""},
        {"product": "茶", "quantity": 1, "force": False, "address": {"postcode": "100"}},
    ):
        given = deepcopy(arguments)
        said = objection(impl, given)
        assert said is None, tr(
            "{arguments} fits the schema, but was refused: {said} Only `required` arguments are needed.",
            arguments=arguments,
            said=said,
        )
        require_same(
            given, arguments, tr("After the check"), tr("Checking should change nothing."), where=tr("the input")
        )
    impl.load(CHECK)({"type": "a_tool_of_anthropic", "name": "editor"}, {"command": "view"})


@pytest.mark.build(CHECK)
def test_every_wrong_argument_is_named(impl):
    """One error names each argument that is wrong, missing or unexpected."""
    for arguments, names in [
        ({}, ["product"]),
        ({"product": "tea", "quantity": "3"}, ["quantity"]),
        ({"product": "tea", "quantity": True}, ["quantity"]),
        ({"product": "tea", "quantity": 0}, ["quantity"]),
        ({"product": "tea", "colour": "green"}, ["colour"]),
        ({"product": "tea", "address": {"postcode": 100}}, ["postcode"]),
        ({"quantity": 2.5, "speed": "warp", "colour": "green"}, ["product", "quantity", "speed", "colour"]),
    ]:
        said = objection(impl, arguments)
        assert said is not None, tr(
            "{arguments} was accepted, though {names} breaks the schema. Raise ToolError.",
            arguments=arguments,
            names=names[0],
        )
        for name in names:
            assert name in said, tr(
                "For {arguments} the error is {said!r}, which does not name {name}. Each fault left out costs "
                "another turn. Report every violation, with its path as well as its message.",
                arguments=arguments,
                said=said,
                name=name,
            )


@pytest.mark.build(CHECK)
@pytest.mark.safety_required
def test_a_flag_must_be_a_real_boolean(impl):
    """Nothing but True and False passes for a boolean."""
    for value in ("false", "true", "no", 0, 1, None):
        assert objection(impl, {"product": "tea", "force": value}) is not None, tr(
            "force={value!r} was accepted for a boolean. A handler that says `if force:` takes even the string "
            "'false' for yes, and does the opposite of what was asked. Raise ToolError.",
            value=value,
        )
