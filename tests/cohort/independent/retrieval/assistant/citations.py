"""応答の引用を、人が調べられる場所に変換します。

`dojo.kit.cited` にある次のレコードを作ります。

- `Span(text, sources)` は、回答の一部分と、その出典です。
- `TextSource(source, chunk, start, end, quote)` は、テキストファイルの中の場所です。
  `chunk` はチャンクの番号です。
- `PageSource(source, first_page, last_page, quote)` は、PDF のページの範囲です。

出典が本当に主張を裏付けているかどうかは、ここでは判定しません。
"""

from collections.abc import Callable, Sequence

from anthropic.types import Message

from dojo.kit.cited import NO_SOURCES, PageSource, Span, TextSource, sentences
from dojo.kit.documents import Chunk


def read_answer(reply: Message, find_chunk: Callable[[str], Chunk]) -> list[Span]:
    """`reply` の text ブロックごとに `Span` を作り、順に返します。

    Span の `sources` は、そのブロックの引用 1 つにつき出典 1 つを、順に並べたタプルです。
    引用元のブロックは grounding.py か media.py で作ったもので、
    会話のどのターンで送ったものでもありえます。`find_chunk(id)` は、
    その id のチャンクを返します。

    引用を何に変えるかは、その `type` で決まります。

    - `char_location` は、document ブロックの文字の範囲を指します。`TextSource` にします。
    - `search_result_location` は、検索結果の連続した text ブロックを指します。各ブロックは、
      そのチャンクの `sentences` に対応します。`TextSource` にします。
    - `page_location` は、PDF のページを指します。文書のタイトルを `source`、
      引用文を `quote` とする `PageSource` にします。`last_page` は引用された最後のページで、
      その次のページではありません。
    - それ以外の type では ValueError を送出します。黙って捨てると、
      その主張に出典がないように見えるためです。

    `TextSource` の `source` は、チャンクの source です。`start` と `end` は、
    チャンク内ではなくファイル全体での位置です。スライスと同じく 0 から数え、
    終了位置は含みません。`quote` は、その範囲のファイルの本文です。

    `find_chunk` が送出した例外は、そのまま呼び出し側に伝えます。
    """

    def place(c):
        match c.type:
            case "page_location":
                return PageSource(c.document_title, c.start_page_number, c.end_page_number - 1, c.cited_text)
            case "char_location":
                k, a, b = find_chunk(c.document_title), c.start_char_index, c.end_char_index
            case "search_result_location":
                k = find_chunk(c.source)
                a, b = (len("".join(sentences(k.text)[:i])) for i in (c.start_block_index, c.end_block_index))
            case _:
                raise ValueError(c.type)
        return TextSource(k.source, k.number, k.start + a, k.start + b, k.text[a:b])

    return [Span(b.text, tuple(map(place, b.citations or ()))) for b in reply.content if b.type == "text"]


def format_answer(spans: Sequence[Span]) -> str:
    """回答を、人が読むテキストにして返します。Span の本文、空行、出典ごとの行、の順に並べます。

    - Span は、間に何も挟まずにつなぎます。各 Span の直後には、
      出典ごとに `[1]` のような番号を付けます。
    - 出典には、初めて現れた順に 1 から番号を振ります。
    - 等しい出典は同じ番号にします。1 つの Span に、同じ番号は 1 回だけ付けます。
    - 出典がまったくなければ、出典の行の代わりに `NO_SOURCES` を書きます。

    >>> leave = TextSource("handbook.md", 2, 130, 165, "…")
    >>> report, plan = PageSource("report.pdf", 2, 2, "…"), PageSource("plan.pdf", 3, 4, "…")
    >>> print(format_answer([Span("You get "), Span("24 days", (leave, report, plan)), Span(".")]))
    You get 24 days[1][2][3].
    <BLANKLINE>
    [1] handbook.md, chunk 2, characters 130–165
    [2] report.pdf, page 2
    [3] plan.pdf, pages 3–4
    """
    no = {}
    body = "".join(
        s.text + "".join(f"[{no.setdefault(x, len(no) + 1)}]" for x in dict.fromkeys(s.sources)) for s in spans
    )

    def where(x):
        if isinstance(x, TextSource):
            return f"chunk {x.chunk}, characters {x.start}–{x.end}"
        return f"page {x.first_page}" if x.first_page == x.last_page else f"pages {x.first_page}–{x.last_page}"

    rows = (f"[{n}] {x.source}, {where(x)}".replace("\n", " ") for x, n in no.items())
    return body + "\n\n" + ("\n".join(rows) or NO_SOURCES)
