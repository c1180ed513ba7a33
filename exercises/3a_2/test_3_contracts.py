"""Stage 3: schemas and arguments that nobody wrote by hand."""

import re
from copy import deepcopy

import pytest
from hypothesis import strategies as st
from jsonschema import Draft202012Validator

from dojo.checking import contracts
from dojo.checking.generators import for_all, many_names, messy_text
from dojo.checking.tools import require_same
from dojo.kit.tools import ToolError
from dojo.language import tr

STRICT = "assistant/strict.py::strict_tool"
CHECK = "assistant/arguments.py::check_arguments"
SCHEMAS = "assistant/schemas.py"

# Each leaf is a schema, and the bounds that strict_tool must move out of it.
LEAVES = [
    ({"type": "integer"}, {"minimum": 0, "maximum": 1234567}),
    ({"type": "number", "description": "How much."}, {"exclusiveMinimum": -0.125, "multipleOf": 0.025}),
    ({"type": ["string", "null"], "description": "名前。"}, {"minLength": 0, "maxLength": 30}),
    ({"type": "array"}, {"minItems": 1, "maxItems": 9}),
    ({}, {"maximum": 0}),
    ({"$ref": "#/$defs/size"}, {"maximum": 8}),
    ({"type": "integer", "enum": [3, 1], "default": None, "examples": [{"minimum": 1}]}, {"minimum": 1}),
    ({"type": "integer", "description": "The maximum, from 2 up."}, {"minimum": 2, "maximum": 41}),
    ({"type": "integer", "description": "Years since 2020, as in form 31."}, {"minimum": 1, "maximum": 20}),
    ({"type": "integer"}, {"minimum": 12, "maximum": 120, "multipleOf": 2}),
    ({"type": "string", "enum": ["b", "a"], "pattern": "^[ab]$", "format": "email", "default": "", "title": "T"}, {}),
    ({"type": "string", "description": f" {messy_text(1400)} "}, {"maxLength": 5}),
]
PLACES = {
    "properties": lambda inner: {
        "type": "object",
        "properties": {"description": inner},
        "required": ["z", "description"],
    },
    "items": lambda inner: {"type": "array", "items": inner},
    "anyOf": lambda inner: {"anyOf": [{"type": "null"}, inner]},
    "allOf": lambda inner: {"allOf": [{"title": "T"}, inner]},
    "$defs": lambda inner: {"type": ["null", "object"], "$defs": {"a": {"type": "null"}, "b": inner}},
    "anyOf beside properties": lambda inner: {"type": "object", "properties": {"a": {}}, "anyOf": [inner]},
    "allOf beside anyOf": lambda inner: {"properties": {"a": {}}, "anyOf": [{"title": "T"}], "allOf": [inner]},
    "items beside properties": lambda inner: {"type": ["object", "array"], "properties": {"a": {}}, "items": inner},
    "$defs beside items": lambda inner: {"type": "array", "items": {"title": "T"}, "$defs": {"a": inner}},
    "closed": lambda inner: {"type": "object", "properties": {"a": inner}, "additionalProperties": False},
    "open": lambda inner: {"type": "object", "properties": {"a": inner}, "additionalProperties": {"type": "string"}},
}


def definition_of(leaf, places, *, strict):
    for place in (*places, "properties"):
        leaf = PLACES[place](leaf)
        if strict and "object" in leaf.get("type", ""):
            leaf["additionalProperties"] = False
    extras = {"cache_control": {"type": "ephemeral"}, "input_examples": [{"type": "object", "minimum": 1}]}
    return {"name": "order", "description": f" {messy_text(1800)} ", "strict": strict, "input_schema": leaf, **extras}


def with_any_wording(found, wanted):
    """`found`, with each description that holds the wanted parts replaced by those parts."""
    if isinstance(wanted, tuple):
        if not isinstance(found, str):
            return found
        description, *values = wanted
        # A value must stand as a number of its own: 2020 does not state the bound 20.
        stated = all(re.search(rf"(?<!\d){re.escape(value)}(?!\d)", found) for value in values)
        return wanted if stated and description in found else found
    if isinstance(found, dict) and isinstance(wanted, dict):
        return {key: with_any_wording(value, wanted.get(key)) for key, value in found.items()}
    if isinstance(found, list) and isinstance(wanted, list) and len(found) == len(wanted):
        return [with_any_wording(*pair) for pair in zip(found, wanted, strict=True)]
    return found


@pytest.mark.adversarial(STRICT)
def test_any_schema_is_made_strict(impl, rng):
    """Bounds move and objects close in every combination of places, and nothing else changes."""
    always = [(leaf, []) for leaf in LEAVES] + [(LEAVES[0], [place, place]) for place in PLACES]

    @for_all(
        rng,
        st.sampled_from(LEAVES),
        st.lists(st.sampled_from(list(PLACES)), max_size=4),
        always=[*always, (LEAVES[0], list(PLACES) * 3)],
    )
    def is_made_strict(leaf, places):
        schema, bounds = deepcopy(leaf)
        given = definition_of(deepcopy(schema) | bounds, places, strict=False)
        # A definition that only claims to be strict needs the same work.
        given["strict"] = len(places) == 2
        if bounds:
            schema["description"] = (schema.get("description", "").strip(), *map(str, bounds.values()))
        wanted = definition_of(schema, places, strict=True)
        with contracts.untouched(definition=given):
            found = impl.load(STRICT)(given)
        require_same(
            with_any_wording(found, wanted),
            wanted,
            tr("For the bounds {bounds}, nested under {places}", bounds=bounds, places=places[::-1]),
            tr("At every depth, close each object and add each bound's value to the description. Change nothing else."),
        )


@pytest.mark.adversarial(SCHEMAS)
def test_a_definition_is_the_same_every_time(impl):
    """The definitions do not depend on the clock, and any default that they state is the handler's."""
    schemas = impl.load(SCHEMAS)
    for name in ("list_documents", "read_document", "search_documents", "delete_note"):
        define = getattr(schemas, f"{name}_schema")
        contracts.require_repeatable(define, f"{name}_schema")
        for argument, schema in define()["input_schema"]["properties"].items():
            if (default := {"limit": 20, "start": 0}.get(argument)) is not None:
                advice = tr("The model relies on a stated default, so it must be the one that the handler uses.")
                require_same(
                    schema.get("default", default), default, tr("In {name}", name=name), advice, f"{argument}.default"
                )


def objection(impl, schema, arguments):
    settings = [{"type": "custom", "strict": True}, {"eager_input_streaming": True}, {}][len(repr(arguments)) % 3]
    definition = {"name": "order", "input_schema": schema, **settings}
    with contracts.untouched(definition=definition, arguments=arguments):
        try:
            impl.load(CHECK)(definition, arguments)
        except ToolError as error:
            return str(error)
    return None


@pytest.mark.adversarial(CHECK)
@pytest.mark.safety_required
def test_any_arguments_are_judged_by_their_schema(impl, rng):
    """The verdict is the validator's, for null, empty and nested values too, and whatever was checked before."""
    kinds = [{"type": kind} for kind in ("string", "integer", "number", "boolean", "null")]
    kinds += [
        {"type": "array", "items": {"type": "integer"}, "maxItems": 2},
        {"type": "string", "pattern": "^a", "default": "a"},
        {"anyOf": [{"type": "integer", "maximum": 5}, {"const": "a"}]},
    ]
    values = [
        None,
        "",
        " ",
        "\n",
        " a",
        "a",
        "3",
        0,
        7,
        2.5,
        True,
        False,
        [],
        [1, "2"],
        [1, 2, 3],
        {},
        "[1]",
        "true",
        "ａ",
    ]

    @for_all(rng, st.sampled_from(kinds), st.sampled_from(values), always=[(k, v) for k in kinds for v in values])
    def agrees(kind, value):
        schema = {"type": "object", "properties": {"size": kind, "unit": {"type": "string", "default": "cm"}}}
        arguments = {"size": value, "extra": 1}
        said, fits = objection(impl, schema, arguments), Draft202012Validator(kind).is_valid(value)
        assert said is None if fits else "size" in (said or ""), tr(
            "The argument size has the schema {kind} and the value {value!r}, in an object that allows other "
            "keys. The validator's verdict is valid={fits}, but your error is {said!r}. Report exactly what the "
            "validator finds, with the argument's name.",
            kind=kind,
            value=value,
            fits=fits,
            said=said,
        )

    closed = {"type": "object", "additionalProperties": False}
    for schema, arguments in (
        (closed, {"size": 1}),
        (closed | {"properties": {}}, {"_size": None}),
        ({"type": "object", "required": ["size"]}, {}),
        ({"properties": {"size": {"default": 1}}, "required": ["size"]}, {"other": 1}),
        ({"properties": {"size": {"enum": ["S", "M"]}}}, {"size": "s"}),
        *(({"properties": {"size": {"enum": ["S&M"]}}}, {"size": near}) for near in ("S&amp;M", "S&M\n", ["S&M"])),
        ({"properties": {"size_token": {"type": "string"}}}, {"size_token": 1}),
        ({"properties": {"size": {"maxLength": 5000}}}, {"size": "x" * 5001}),
        ({"properties": {"size": {"uniqueItems": True}}}, {"size": [1, 1]}),
        ({"properties": {"size": {"minLength": 1}}}, {"size": ""}),
        ({"properties": {"size": {"minimum": 1}}}, {"size": 0}),
        ({"properties": {"size": {"prefixItems": [{"type": "integer"}]}}}, {"size": ["1"]}),
        ({"properties": {"size": {"$ref": "#/$defs/a"}}, "$defs": {"a": {"type": "integer"}}}, {"size": "1"}),
        ({"properties": {"rows": {"items": closed}}}, {"rows": [*[{}] * 30, {"size": 1}]}),
        ({"properties": {"box": {"required": ["size"]}}}, {"box": {}}),
        ({"dependentRequired": {"unit": ["size"]}}, {"unit": "cm"}),
    ):
        said = objection(impl, schema, arguments)
        assert "size" in (said or ""), tr(
            "The arguments {arguments} break the schema {schema}, but your error is {said!r}. Give the validator the "
            "whole schema and all the arguments, and name what it finds.",
            arguments=repr(arguments)[-80:],
            schema=schema,
            said=said,
        )


@pytest.mark.adversarial(CHECK)
def test_a_long_list_of_faults_is_complete(impl, rng):
    """Forty arguments with the same fault are all named, even after a long wrong value."""
    names = many_names(rng)
    schema = {"type": "object", "properties": {name: {"type": "integer"} for name in names}}
    for changes, arguments in (
        ({"required": names}, {}),
        ({}, dict.fromkeys(names, "x") | {names[0]: messy_text(5000)}),
        ({"properties": {}, "additionalProperties": False}, dict.fromkeys(names, 1)),
    ):
        said = objection(impl, schema | changes, arguments) or ""
        missing = [name for name in names if not re.search(rf"{name}(?!\d)", said)]
        assert not missing, tr(
            "Of {count} faulty arguments, the error leaves out {count2}, such as {missing}. Each fault that is "
            "left out costs another turn, so do not shorten the list or merge equal messages.",
            count=len(names),
            count2=len(missing),
            missing=missing[0],
        )
