"""Answering by quotation."""

import json
import re
from collections.abc import Iterator

from dojo.sim.passages import Passage, plain_passages
from dojo.sim.terms import scores, terms

_TAGGED_QUESTION = re.compile(r"<(question|query|user_question)>([^<]*)</\1>")
_QUESTION = re.compile(r"(?:[?？]|か。)\s*$|^\s*(?:Question|Q|質問)[:：]")
_TAG = re.compile(r"</?[A-Za-z_][^<>]{0,300}>")
_SHORT_REQUEST = 300  # characters; anything longer is taken to carry its own context
_LEAST_COVERAGE = 0.34
_MOST_SENTENCES = 2
_LONGEST_QUESTION = 2000


def split_request(text: str) -> tuple[str, str]:
    """A user's text as the question and the context that was pasted around it."""
    if tagged := _TAGGED_QUESTION.search(text):
        return tagged[2].strip()[:_LONGEST_QUESTION], text.replace(tagged[0], "")
    if len(text) <= _SHORT_REQUEST and "\n" not in text.strip() and not _TAG.search(text):
        return text.strip(), ""
    found = [passage.text for passage in prose(text, "")] or [text]
    question = next((sentence for sentence in reversed(found) if _QUESTION.search(sentence)), found[-1])
    bare = re.sub(r"^\s*(?:Question|Q|質問)[:：]", "", question)
    return bare.strip()[:_LONGEST_QUESTION], text.replace(question.strip(), "")


def prose(text: str, source: str) -> Iterator[Passage]:
    """The sentences of text that may be JSON or wrapped in tags."""
    try:
        value = json.loads(text)
    except (ValueError, RecursionError):
        value = None
    if isinstance(value, dict | list):
        text = "\n".join(_lines(value))
    return plain_passages(_TAG.sub("\n", text), source)


def _lines(value: object) -> Iterator[str]:
    if isinstance(value, dict):
        for key, item in value.items():
            is_prose = isinstance(item, dict | list) or len(str(item)) > 40
            yield from _lines(item) if is_prose else [f"{key}: {item}"]
    elif isinstance(value, list):
        for item in value:
            yield from _lines(item)
    else:
        yield str(value)


def best_sentences(question: str, passages: list[Passage]) -> list[Passage]:
    """Those that share most with the question; none if they share too little. A heading speaks for what follows it."""
    wanted = terms(question)
    candidates, own, with_heading = [], [], []
    heading: frozenset[str] = frozenset()
    source = None
    for passage in passages:
        if passage.source != source:
            heading, source = frozenset(), passage.source
        if passage.text.lstrip().startswith("#"):
            heading = terms(passage.text)
        else:
            candidates.append(passage)
            own.append(terms(passage.text) & wanted)
            with_heading.append(own[-1] | (heading & wanted))
    # A number in a question is nearly always what it is about.
    numbers = {term for term in wanted if term.isdigit()}
    parts = scores(wanted, own), scores(wanted, with_heading), *[scores(numbers, with_heading)] * 2
    fits = [sum(fit) for fit in zip(*parts, strict=True)]
    best = max(fits, default=0)
    chosen: list[Passage] = []
    covered: set[str] = set()
    for n in sorted(range(len(fits)), key=lambda n: -fits[n]):
        if chosen and (len(chosen) == _MOST_SENTENCES or fits[n] < best / 2):
            break
        if with_heading[n] - covered:
            chosen.append(candidates[n])
            covered |= with_heading[n]
    return chosen if wanted and len(covered) / len(wanted) >= _LEAST_COVERAGE else []
