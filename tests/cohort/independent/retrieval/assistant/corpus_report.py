"""コーパスのレポートです。文書の数と、長さのグラフを作ります。"""

import csv
import io
from collections.abc import Sequence
from contextlib import ExitStack, closing
from pathlib import Path

from anthropic import Anthropic

from dojo.errors import DojoError
from dojo.kit.chat import text_from_message
from dojo.kit.documents import Document
from dojo.kit.replies import CorpusReport
from dojo.kit.words import count_words

from .analyst import Analyst, read_runs
from .downloads import output_file_ids, save_outputs

REPORT_QUESTION = (
    "The CSV has a row for each document. Use code to count the documents and summarise the words column. "
    "Draw one plot of the word counts, and save it as a PNG directly in $OUTPUT_DIR."
)


def word_counts_csv(documents: Sequence[Document]) -> bytes:
    """UTF-8 の CSV を返します。見出しは `source,words` で、そのあと 1 文書 1 行を順に並べます。

    語数は、日本語にも使える `count_words` で数えます。source には、カンマ、引用符、改行が入ることもあります。
    """
    s = io.StringIO()
    csv.writer(s).writerows([("source", "words"), *((d.source, count_words(d.text)) for d in documents)])
    return s.getvalue().encode()


def corpus_report(
    client: Anthropic, documents: Sequence[Document], folder: Path, *, model: str | None = None
) -> CorpusReport:
    """`documents` の長さを Claude に分析させ、`CorpusReport` を返します。

    1. 文書がなければ、何も送らずに `DojoError` を送出します。
    2. `model` を使う `Analyst` に `word_counts_csv` を渡し、`REPORT_QUESTION` を尋ねます。
       文書の本文は決して送りません。アップロードは、何が起きても削除します。
    3. 出力ファイルを `save_outputs` で `folder` に保存します。API 側のファイルは、
       保存が済んでから削除します。手順 4 で例外を送出する場合もこれを行います。そうしないと、
       API 側に残ったままになります。
    4. 最後の応答が `end_turn` 以外で止まったときと、`read_runs` に成功が 1 つもないときは、
       `DojoError` を送出します。コードが計算していない数値は、当て推量にすぎません。

    レポートには、文書の数、最後の応答のテキスト、
    保存したパスのリスト（空のこともあります）を入れます。
    """
    if not documents:
        raise DojoError("文書がありません")
    with closing(Analyst(client, "語数.csv", word_counts_csv(documents), model=model)) as a, ExitStack() as later:
        rs = a.ask(REPORT_QUESTION)
        files = save_outputs(client, rs, folder)
        for i in output_file_ids(rs):
            later.callback(client.files.delete, i)
    if rs[-1].stop_reason != "end_turn" or not any(r.succeeded for r in read_runs(rs)):
        raise DojoError("計算されていません")
    return CorpusReport(len(documents), text_from_message(rs[-1]), files)
