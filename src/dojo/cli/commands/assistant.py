"""`dojo assistant`."""

from pathlib import Path
from typing import Annotated

import typer

group = typer.Typer(help="Run the capstone on the sample corpus or on your own documents.", no_args_is_help=True)

Docs = Annotated[
    Path | None,
    typer.Option(metavar="DIR", help="A folder of .md, .txt and .pdf files. By default, the sample corpus."),
]
Impl = Annotated[str | None, typer.Option(metavar="DIR", help="Whose code. By default, exercises.")]
EmbedderName = Annotated[
    str | None,
    typer.Option(
        "--embedder",
        metavar="E",
        help="local[:MODEL] downloads a model once. voyage[:MODEL] sends your text to Voyage AI, and is billed. "
        "none is BM25 alone. By default, builtin for the sample corpus and none for other documents.",
    ),
]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON.")]


@group.command()
def search(
    query: Annotated[str, typer.Argument(help="A question, or some words.")],
    docs: Docs = None,
    impl: Impl = None,
    embedder: EmbedderName = None,
    k: Annotated[int, typer.Option("-k", "--top-k", min=1, max=1000, help="How many hits.")] = 3,
    as_json: AsJson = False,
) -> None:
    """Show the passages that best match a query. Claude is not called."""
    import json

    from dojo.assistant.summaries import hit_lines, hits_record
    from dojo.assistant.terminal import open_engine
    from dojo.cli.implementation import runnable_implementation
    from dojo.errors import DojoError

    # Under a locale that is not UTF-8, Japanese in an argument arrives as escaped bytes.
    query = query.encode(errors="surrogateescape").decode(errors="replace")
    if not query.strip():
        raise DojoError("The query is empty.")
    implementation = runnable_implementation(impl)
    with open_engine(implementation, docs, embedder) as engine:
        hits = engine.search(query, k)
    if as_json:
        print(json.dumps(hits_record(engine, query, hits), indent=2))
    else:
        print(*hit_lines(engine, hits, implementation.course.lang), sep="\n")


@group.command()
def stats(docs: Docs = None, impl: Impl = None, embedder: EmbedderName = None, as_json: AsJson = False) -> None:
    """Count the documents, words and chunks, and name what is left out. Nothing is embedded."""
    import json

    from dojo.assistant.summaries import stats_lines, stats_record
    from dojo.assistant.terminal import open_engine
    from dojo.cli.implementation import runnable_implementation

    implementation = runnable_implementation(impl)
    lang = implementation.course.lang
    with open_engine(implementation, docs, embedder) as engine:
        shown = json.dumps(stats_record(engine), indent=2) if as_json else "\n".join(stats_lines(engine, lang))
    print(shown)


def register(app: typer.Typer) -> None:
    app.add_typer(group, name="assistant")
