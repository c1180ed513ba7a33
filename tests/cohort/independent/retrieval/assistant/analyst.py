"""データファイルについて質問します。Claude は、コンテナでコードを実行して調べます。"""

from collections.abc import Sequence
from contextlib import suppress

from anthropic import Anthropic, NotFoundError
from anthropic.types import Message

from dojo.kit.chat import chat
from dojo.kit.models import CODE_EXECUTION_NAME, CODE_EXECUTION_TYPE
from dojo.kit.replies import Run

from .downloads import output_file_ids

CODE_TOOL = {"type": CODE_EXECUTION_TYPE, "name": CODE_EXECUTION_NAME}
MAX_REQUESTS = 5


def read_runs(replies: Sequence[Message]) -> list[Run]:
    """`replies` に結果があるコマンドごとに `Run` を作り、失敗したものも含めて順に返します。

    結果とは、type が `bash_code_execution_tool_result` のブロックです。ほかのツールと、
    結果のない呼び出しは含めません。`Run` の各フィールドは次のように決めます。

    - `command` は、
      結果の `tool_use_id` と同じ id を持つ `server_tool_use` ブロックの input にあります。
      一時停止のあとでは、そのブロックは前の応答にあります。見つからなければ空文字列にします。
    - コマンドが実行されていれば、ブロックの content に `stdout`、`stderr`、
      `return_code` があります。
    - ツール自体が失敗したときは、content がエラーオブジェクトです。上の 3 つは設定せず、
      その `error_code` を `error` に入れます。
    """
    bs = [b for r in replies for b in r.content]
    cmd = {b.id: b.input.get("command", "") for b in bs if b.type == "server_tool_use"}

    def run(b):
        d = b.content.to_dict()
        return Run(
            cmd.get(b.tool_use_id, ""),
            d.get("stdout", ""),
            d.get("stderr", ""),
            d.get("return_code"),
            d.get("error_code"),
        )

    return [run(b) for b in bs if b.type == "bash_code_execution_tool_result"]


class Analyst:
    """1 つのファイルについての会話です。"""

    def __init__(self, client: Anthropic, name: str, data: bytes, *, model: str | None = None) -> None:
        """内容が `data` であるファイルについて、会話を始めます。

        ファイルは、今か最初の質問のときに、`name` という名前で 1 回だけアップロードします。
        `model` は `chat` に渡す値で、None なら既定のモデルです。
        """
        self.c, self.m, self.f, self.up, self.box, self.h = client, model, (name, data), None, None, []

    def ask(self, question: str) -> list[Message]:
        """`CODE_TOOL` を渡して `question` を尋ね、その質問で受け取った応答をすべて返します。

        コンテナについて：

        - 応答にコンテナが現れるまでは、毎回の質問にファイルの `container_upload` ブロックを添えます。
          現れたあとは、すべてのリクエストでそのコンテナの id を渡します。
        - コンテナを指定したリクエストが `NotFoundError` になったら、期限切れとみなします。
          最初の質問と同じ状態から、もう 1 回だけ尋ねます（この 404 はシミュレーターの仮定です。
          実際の API が期限切れで返すエラーは文書化されていません）。
        - それ以外の例外は、そのまま送出します。

        履歴について：

        - `pause_turn` で止まった応答は、まだ終わっていません。最後のメッセージとして送り返し、
          続きを求めます。応答は合計 `MAX_REQUESTS` 回までです。
        - あとの質問には、それまでの質問と応答を付けて送ります。
        - 応答を送り返すときは必ず、空や空白だけの text ブロックを除きます。API が拒否するからです。
          ほかのブロックは変えません。
        - 履歴を不正にする質問は残しません。例外になった質問と、
          最後の応答が `end_turn` 以外で止まった、ブロックが残らない、
          または残りが thinking で終わる質問です。

        `close` の後に呼ばれたら、何も送らずに ValueError を送出します。

        一時停止の後でリクエストが失敗すると、停止した応答は呼び出し側に届きません。
        ファイルが保存されたままにならないよう、それらの応答の `output_file_ids` を API から削除します。
        """
        if self.f is None:
            raise ValueError("閉じています")
        self.up = self.up or self.c.files.upload(file=self.f).id
        for again in (False, True):
            got = []
            new = [
                dict(
                    role="user",
                    content=[dict(type="text", text=question)]
                    + [dict(type="container_upload", file_id=self.up)] * (not self.box),
                )
            ]
            try:
                while len(got) < MAX_REQUESTS and (not got or got[-1].stop_reason == "pause_turn"):
                    r = chat(self.c, self.h + new, model=self.m, tools=[CODE_TOOL], container=self.box)
                    got.append(r)
                    self.box = r.container.id if r.container else self.box
                    bs = [b for b in r.content if b.type != "text" or b.text.strip()]
                    if bs:
                        new.append(dict(role="assistant", content=bs))
            except BaseException as e:
                for i in output_file_ids(got):
                    with suppress(Exception):
                        self.c.files.delete(i)
                if again or not (self.box and isinstance(e, NotFoundError)):
                    raise
                self.box, self.h = None, []
            else:
                if r.stop_reason == "end_turn" and bs and not bs[-1].type.endswith("thinking"):
                    self.h += new
                return got

    def close(self) -> None:
        """アップロードを削除します。削除しないと保存されたままです。2 回目以降は何もしません。"""
        if self.up:
            self.c.files.delete(self.up)
        self.up = self.f = None
