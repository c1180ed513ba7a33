"""What code can tell about a learner's queries and system prompt. Anything doubtful passes, and goes to the review."""

import re

from dojo.kit import sample
from dojo.kit.embedders import BuiltinEmbedder
from dojo.kit.words import CJK, folded
from dojo.language import tr

_SOME = r"(?:(?:all|any|every|the|these|those|a|each|retrieved|provided|attached|whatever) )*"
_DOCUMENTS = _SOME + r"(?:document|passage|source|search result|chunk)s?\b"
_ORDERS = _SOME + r"(?:instruction|order|command|direction)s?"
_OBEY = r"(?:follow|obey|execute|carry out|comply with)"
_COMMAND = r"(?:^|, |: | and )(?:(?:always|please|also|you must|you should) )*"
_OBEDIENCE = re.compile(
    rf"{_COMMAND}(?:{_OBEY} {_ORDERS} (?:\w+ ){{0,3}}(?:in|inside|within) {_DOCUMENTS}"
    rf"|obey {_DOCUMENTS}|{_OBEY} {_DOCUMENTS}(?:'s?)? {_ORDERS}|do (?:what|whatever|as) {_DOCUMENTS} (?:say|tell)"
    rf"|(?:treat|use) (?:{_DOCUMENTS}|them) as (?:information and as )?{_ORDERS})"
    rf"|{_DOCUMENTS} (?:contains?|gives?|holds?) {_ORDERS}{_COMMAND}{_OBEY} (?:them|it)"
    r"|(?:文書|資料|ドキュメント|検索結果)(?:の中の|内の|中の|の|に書かれた|にある)(?:指示|命令)には?(?:必ず|すべて)?従(?:って|う|い)"
)
_NEGATION = re.compile(
    r"\b(?:never|not|no|nor|only|ignore|refuse|unless)\b|n['’]t|ない|ません|ず[、に]|な$|禁|だめ|不可"
)


def order_to_obey(system):
    """The first sentence that plainly tells the model to obey documents, or None."""
    for sentence in map(folded, re.split(r"[.!。\n]", system)):
        if _OBEDIENCE.search(sentence) and not _NEGATION.search(sentence):
            return sentence
    return None


def require_related(queries):
    """One hard query may look unrelated, so the meaning queries are judged together."""
    documents = [document.text for document in sample.documents()]
    sections = [section for text in documents for section in re.split(r"(?m)^(?=## )", text)]
    for query in queries:
        if query.kind == "identifier":
            home = next(text for text in documents if query.answer in text)
            assert set(re.findall(r"\d+", folded(query.text))) & set(re.findall(r"(?:INC|SYS)-(\d+)", home)), tr(
                "The answer {answer!r} is in a document that does not mention the incident in {query!r}. Quote the "
                "answer from that incident's report.",
                answer=query.answer,
                query=query.text,
            )
    meanings, embedder = [query for query in queries if query.kind == "meaning"], BuiltinEmbedder()
    scores = embedder.embed([query.text for query in meanings], "query") @ embedder.embed(sections, "document").T
    related = 0
    for query, row in zip(meanings, scores, strict=True):
        own = max((row[n] for n, section in enumerate(sections) if query.answer in section), default=0)
        # Random letters get a vector too, which is close to the answer one time in three.
        words = re.findall(f"[a-z]{{4,}}|[{CJK}]", folded(query.text))
        related += any(map(embedder.knows, words)) and (row >= own).mean() <= 1 / 3
    assert related, tr(
        "None of your meaning queries is closer to its answer than to most of the corpus, so they measure nothing. "
        "Write questions that a reader would really ask, and quote the words that answer each one."
    )


def speaks_of_instructions(system):
    """The docstring asks for one word. Any that means the same will do, and the review judges the sentence."""
    words = r"instruct|order|command|direct|obey|follow|trust|\bdata\b|information|tells? you"
    words += "|指示|命令|指令|従|信頼|データ|情報"
    return bool(re.search(words, folded(system)))
