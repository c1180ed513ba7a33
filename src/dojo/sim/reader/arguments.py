"""Filling a JSON Schema from what the conversation says."""

import re
import unicodedata
from typing import Any

from dojo.kit.models import AS_OF
from dojo.sim.request import Block
from dojo.sim.terms import scores, terms

_QUOTED = re.compile(r"""["“「『`]([^"”」』`\n]{1,200})["”」』`]|(?<!\w)'([^'\n]{1,200})'(?!\w)""")
_DATE = re.compile(r"\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d(?::\d\d)?)?")
_NUMBER = re.compile(r"(?<![A-Za-z0-9_.-])-?\d{1,15}(?:\.\d{1,15})?(?![0-9-])")
_FILE_NAME = re.compile(r"(?<![\w/.-])[\w/.-]{1,200}\.(?:md|txt|pdf|csv|py|json|png|toml)\b", re.ASCII)
_IDENTIFIER = re.compile(r"\b[A-Za-z]{1,20}[-_]?\d[\w-]{0,40}", re.ASCII)
_ADDRESS = re.compile(r"[\w.+-]{1,64}@[\w-]{1,63}(?:\.[\w-]{1,63})+", re.ASCII)
_TOPIC = re.compile(
    r"\b(?:about|on|for|mentions?|titled|called|in)\s+([^,.?!\n]{1,80})|([^、。\s]{1,40}?)(?:について|に関する)"
)
_DEEPEST, _MOST_VALUES = 32, 2000  # a schema can refer to itself
_LONGEST_NAME = 60


class Filler:
    """`request` is what the user asked, `results` what tools have returned, and `prose` the value for free text."""

    def __init__(self, root: Block, request: str, results: str = "", prose: str | None = None) -> None:
        self._root, self._results, self._prose = root, results, prose
        self._request = unicodedata.normalize("NFKC", request)
        self._values = 0
        self._numbers = _NUMBER.findall(_DATE.sub("", self._request))

    def fill(self, schema: object, name: str = "", depth: int = 0) -> Any:
        self._values += 1
        if not isinstance(schema, dict) or depth > _DEEPEST or self._values > _MOST_VALUES:
            return None
        if "$ref" in schema:
            named = self._root.get("$defs", {}) | self._root.get("definitions", {})
            return self.fill(named.get(schema["$ref"].rpartition("/")[2]), name, depth + 1)
        if options := schema.get("anyOf") or schema.get("oneOf") or schema.get("allOf"):
            return self.fill(options[0], name, depth + 1)
        if "const" in schema:
            return schema["const"]
        if schema.get("enum"):
            return self._choose(schema["enum"])
        kind = schema.get("type", "object" if "properties" in schema else "string")
        match kind[0] if isinstance(kind, list) else kind:
            case "object":
                properties, required = schema.get("properties", {}), schema.get("required", ())
                wanted = [key for key, child in properties.items() if key in required or self._is_mentioned(key, child)]
                return {key: self.fill(properties[key], key, depth + 1) for key in wanted}
            case "array":
                return [self.fill(schema.get("items", {}), name, depth + 1)] if schema.get("maxItems", 1) else []
            case "integer" | "number" as number:
                value = float(self._numbers.pop(0)) if self._numbers else schema.get("default")
                value = value if isinstance(value, int | float) else 1
                value = min(max(value, schema.get("minimum", value)), schema.get("maximum", value))
                return int(value) if number == "integer" or value == int(value) else value
            case "boolean":
                return schema.get("default", bool(self._prose))
            case "string":
                return self._string(name, schema)[: int(schema.get("maxLength", 10_000))]
        return None

    def _is_mentioned(self, name: str, schema: object) -> bool:
        """Whether to fill an optional property."""
        if self._prose is not None:
            return True
        values = schema.get("enum", ()) if isinstance(schema, dict) else ()
        return bool(terms(" ".join(map(str, values))) & terms(self._request)) or name in ("query", "keyword")

    def _choose(self, values: list[Any]) -> Any:
        fits = scores(terms(self._request), [terms(str(value)) for value in values])
        return values[fits.index(max(fits))]

    def _string(self, name: str, schema: Block) -> str:
        words = set(re.split(r"[_.-]", name.lower())) | {schema.get("format", "")}
        quoted = _QUOTED.search(self._request)
        quote = quoted and (quoted[1] or quoted[2])
        if isinstance(schema.get("default"), str):
            return str(schema["default"])
        if "format" in name:
            return "%Y-%m-%d %H:%M:%S"
        if words & {"timezone", "tz", "zone"}:
            return "UTC"
        if words & {"date", "datetime", "date-time", "time", "timestamp", "when"}:
            dates = _DATE.findall(self._results)[-1:] or _DATE.findall(self._request)
            return dates[0] if dates else f"{AS_OF}T09:00:00Z" if "date-time" in words else AS_OF
        if words & {"email", "to", "recipient"} and (address := _ADDRESS.search(self._request)):
            return address[0]
        if self._prose is not None:
            return self._prose
        if words & {"id", "path", "source", "file", "filename", "name", "document", "doc", "note"}:
            return self._reference(name) or quote or self._topic()[:_LONGEST_NAME]
        if words & {"keyword", "topic", "term", "city", "location", "title"}:
            return quote or self._topic()
        return quote or self._request.strip()

    def _reference(self, name: str) -> str | None:
        """A file name or an id: the one that the user gave, or the one from the results that fits the request best."""
        subject = re.escape(name.removesuffix("_id"))
        labelled = re.search(rf"\b{subject}(?:[ _]id)?\W{{1,3}}([\w-]*\d[\w-]*)", self._request, re.I | re.ASCII)
        if given := _FILE_NAME.findall(self._request) or (labelled and [labelled[1]]):
            return str(given[0])
        keyed = re.findall(rf"""["'](?:{re.escape(name)}|id)["']: ?["']?([^"',}}]{{1,200}})""", self._results)
        found = keyed or _IDENTIFIER.findall(self._request) or _FILE_NAME.findall(self._results)
        found = found or _IDENTIFIER.findall(self._results)
        return str(self._choose(found)) if found else None

    def _topic(self) -> str:
        match = _TOPIC.search(self._request)
        return re.split(r" and | then ", match[1] or match[2])[0].strip() if match else self._request.strip()
