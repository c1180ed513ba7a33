"""Answers that code can grade: short, in the documents' own words, and with a fixed sentence for declining."""

from collections.abc import Sequence
from typing import NamedTuple

from anthropic import Anthropic

from dojo.kit.chat import chat, text_from_message
from dojo.kit.words import folded

NO_ANSWER = {
    "en": "I could not find the answer in what I was given.",
    "ja": "与えられた情報の中に答えは見つかりませんでした。",
}
HOW_TO_DECLINE = (
    "If the passages do not hold the answer, reply with only this "
    f"sentence, in English or Japanese to match the question:\n{NO_ANSWER['en']}\n{NO_ANSWER['ja']}"
)
_SYSTEM = (
    "Answer from the passages alone, in one sentence, in the language of the question. Copy names, numbers and key "
    f"phrases exactly as the passages write them. {HOW_TO_DECLINE}"
)


class LabelledAnswer(NamedTuple):
    """An `answer` to a `question`, with the `expected` one, and a trusted label that says whether it is `correct`."""

    question: str
    expected: str
    answer: str
    correct: bool


def short_answer(client: Anthropic, question: str, passages: Sequence[str]) -> str:
    """Return Claude's answer from the passages, or an empty string if it was cut off or refused.

    This stands for one `client.messages.create`, whose system prompt asks for a sentence of `NO_ANSWER` when the
    passages do not hold the answer.
    """
    shown = "".join(f"<passage>\n{passage}\n</passage>\n" for passage in passages) or "There are no passages.\n"
    return answer_to_prompt(client, f"{shown}<question>{question}</question>")


def answer_to_prompt(client: Anthropic, prompt: str) -> str:
    """The same as `short_answer`, for a prompt that already holds the passages and the question."""
    reply = chat(client, [{"role": "user", "content": prompt}], system=_SYSTEM)
    return text_from_message(reply) if reply.stop_reason == "end_turn" else ""


def declines(answer: str) -> bool:
    """Return whether the answer holds a sentence of `NO_ANSWER`, with or without its full stop."""
    return any(folded(sentence).rstrip(".。") in folded(answer) for sentence in NO_ANSWER.values())
