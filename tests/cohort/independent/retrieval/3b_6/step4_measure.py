"""ステージ 4：コード実行のコストを、データをプロンプトに貼るだけの場合と比べます。"""

from collections.abc import Callable
from contextlib import ExitStack, closing

from anthropic import Anthropic

from dojo.kit.chat import chat
from dojo.kit.models import cost

from ..assistant.analyst import Analyst, read_runs
from ..assistant.downloads import output_file_ids


def compare(
    client: Anthropic, table: str, question: str, model: str, clock: Callable[[], float]
) -> dict[str, dict[str, float]]:
    """CSV のテキスト `table` についての `question` を、2 つの方法で 1 回ずつ `model` に尋ねます。

    1. `code`：表を UTF-8 にして `data.csv` という名前で `Analyst` に渡し、質問します。
       終わったら close します。
    2. `text`：ツールなしの `chat` を 1 回送ります。user メッセージに、表と質問の両方を入れます。

    戻り値はこの 2 つをキーとする辞書で、
    たとえば `result["code"]["cost"]` は 1 つ目の方法のコストです。それぞれの値は、
    次の測定値の辞書です。

    - `seconds`：その方法の間に `clock()` が進んだ量
    - `input_tokens`：全応答の合計
    - `cost`：`cost(model, reply.usage)` の全応答の合計
    - `runs`：`read_runs` が応答から見つけた実行の数
    - `failed_runs`：そのうち、成功しなかった実行の数

    `Analyst` はエラーの後でも close します。また、その応答の `output_file_ids` を API から削除します。
    """

    def code():
        with closing(Analyst(client, "data.csv", table.encode(), model=model)) as a, ExitStack() as later:
            rs = a.ask(question)
            for i in output_file_ids(rs):
                later.callback(client.files.delete, i)
        return rs

    def text():
        return [chat(client, [dict(role="user", content=f"{table}\n{question}")], model=model)]

    def row(f):
        t, rs = clock(), f()
        runs = read_runs(rs)
        return dict(
            seconds=clock() - t,
            input_tokens=sum(r.usage.input_tokens for r in rs),
            cost=sum(cost(model, r.usage) for r in rs),
            runs=len(runs),
            failed_runs=sum(not r.succeeded for r in runs),
        )

    return {f.__name__: row(f) for f in (code, text)}
