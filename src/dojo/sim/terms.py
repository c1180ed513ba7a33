"""The crude sense of meaning that the reader and the web search share: stems, pairs of kanji, and a few synonyms."""

import math
import re
import unicodedata
from collections import Counter
from collections.abc import Sequence, Set
from functools import lru_cache

from dojo.kit.words import CJK

_STOP_WORDS = """
a about all also am an and any anything are as at be been but by can could did do does for from get give had has have
how i if in into is it its just let me much many my need no not of on one or our please should so some something tell
than that the their them then there these they this those to tool up us use used want was we were what when where
which who why will with would you your
"""
_STOP = frozenset(_STOP_WORDS.split())
# Each line is one meaning, so that a request in one language can pick a tool described in the other.
_SYNONYMS = """list enumerate overview inventory 一覧 列挙 リスト
search find look lookup mention 検索 探 調べ
read open 読 開い 開く
delete remove erase discard 削除 消し 消す 消去
save write store record 保存 書い 書き 記録
document doc file 文書 資料 ドキュメント ファイル
note memo メモ ノート
time clock datetime 時刻 何時 日時 時間
date day today 日付 今日 何日 日後
current now 現在 今
add plus later after 加算 足し 足す 日後
remind reminder リマインダー リマインド
weather forecast 天気
book 書籍 蔵書
reserve reservation 予約
available availability stock 在庫 貸出
send 送信 送っ
email mail メール
content text 内容 本文 中身
name title 名前 題名 タイトル"""
_HIRAGANA = "\u3041-\u3096"
_WORD = re.compile(f"[^\\W_{CJK}]+|(?:(?![{_HIRAGANA}])[{CJK}])+")
_IS_CJK = re.compile(f"[{CJK}]")
_SUFFIX = re.compile(r"(?<=...)(?:ing|ed|es|(?<!s)s|e)$")


@lru_cache(maxsize=20_000)
def _stem(word: str) -> str:
    return _SUFFIX.sub("", word[:-3] + "y" if word.endswith("ies") else word)


_GROUPS = [line.split() for line in _SYNONYMS.splitlines()]
_ENGLISH = {_stem(word): _stem(group[0]) for group in _GROUPS for word in group if word.isascii()}
_JAPANESE = [(word, _stem(group[0])) for group in _GROUPS for word in group if not word.isascii()]


def is_japanese(text: str) -> bool:
    return not text.isascii() and bool(_IS_CJK.search(text))


# Every request repeats the tools and passages of the one before it.
@lru_cache(maxsize=4096)
def terms(text: str) -> frozenset[str]:
    text = unicodedata.normalize("NFKC", text).casefold()
    found = set() if text.isascii() else {meaning for word, meaning in _JAPANESE if word in text}
    for word in set(_WORD.findall(text)) - _STOP:
        if is_japanese(word):
            found.update(word[n : n + 2] for n in range(max(1, len(word) - 1)))
        elif len(word) > 1 or word.isdigit():
            stem = _stem(word)
            found.add(_ENGLISH.get(stem, stem))
    return frozenset(found - {"何"})


def scores(wanted: Set[str], candidates: Sequence[Set[str]]) -> list[float]:
    """How much of what is wanted each candidate has. Rare terms count for more."""
    shared = [wanted & candidate for candidate in candidates]
    frequency = Counter(term for found in shared for term in found)
    return [math.fsum(math.log(1 + len(candidates) / frequency[term]) for term in found) for found in shared]
