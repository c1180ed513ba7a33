"""Fixed requests for measuring tool choice. Each expects the name of a tool, or None. They are model-labelled."""

from dojo.kit.evals import Case

_LIST, _SEARCH = "list_documents", "search_documents"

VAGUE_REQUESTS = (
    Case("What have you got?", _LIST),
    Case("Which files are available?", _LIST),
    Case("Give me an overview of the collection.", _LIST),
    Case("How many are there in the library?", _LIST),
    Case("Show me the titles.", _LIST),
    Case("List the documents, please.", _LIST),
    Case("どんな資料がありますか。", _LIST),
    Case("ファイルの一覧を見せて。", _LIST),
    Case("Thanks, that is all for today.", None),
    Case("おはようございます。", None),
)

# Only the text of the documents answers these, though some sound like a request for a list.
CONTENT_REQUESTS = (
    Case("Find the rule on paid leave.", _SEARCH),
    Case("Where is basil mentioned?", _SEARCH),
    Case("Which documents say anything about pumps?", _SEARCH),
    Case("List what went wrong in incident INC-4471.", _SEARCH),
    Case("返品について書かれた箇所を探して。", _SEARCH),
)
