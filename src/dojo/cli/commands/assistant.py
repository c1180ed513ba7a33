"""`dojo assistant`, and `dojo bench` to measure its search."""

import contextlib
import json
import sys
from functools import partial
from pathlib import Path
from typing import Annotated, Literal

import typer

from dojo.cli.options import AsJson, Impl, Live, MaxUsd
from dojo.course.implementation import runnable_implementation
from dojo.errors import DojoError
from dojo.language import cause_of, tr

app = typer.Typer()


assistant = typer.Typer(help="Run the capstone on the sample corpus or on your own documents.", no_args_is_help=True)
app.add_typer(assistant, name="assistant")

Docs = Annotated[
    Path | None,
    typer.Option(metavar="DIR", help="A folder of documents or source code. By default, the sample corpus."),
]
EmbedderName = Annotated[
    str | None,
    typer.Option(
        "--embedder",
        metavar="E",
        help="local[:MODEL] downloads a model once. voyage[:MODEL] sends your text to Voyage AI, and is billed. "
        "none is BM25 alone. By default, builtin for the sample corpus and none for other documents.",
    ),
]
TopK = Annotated[int, typer.Option("-k", "--top-k", min=1, max=1000, help="How many passages a search returns.")]
Form = Annotated[
    Literal["integrated", "basic", "tools"] | None,
    typer.Option(
        case_sensitive=False,
        help="integrated: search is a tool in the loop. basic: search first, then ask once. "
        "tools: list and read documents, with no search. By default, the track that you wrote.",
    ),
]


def _typed(argument: str) -> str:
    from dojo.assistant.engine import require_short

    if not argument.strip():
        raise DojoError(tr("The query is empty."))
    require_short(argument)
    # Under a locale that is not UTF-8, Japanese in an argument arrives as escaped bytes.
    return argument.encode(errors="surrogateescape").decode(errors="replace")


@assistant.command()
def ask(
    question: Annotated[str, typer.Argument(help="A question, or something to do.")],
    docs: Docs = None,
    impl: Impl = None,
    embedder: EmbedderName = None,
    form: Form = None,
    k: TopK = 3,
    live: Live = False,
    max_usd: MaxUsd = None,
) -> None:
    """Answer a question, with its sources and cost. Exits with 1 if the answer is unfinished."""
    from dojo.assistant.answering import answer, landmark_lines, written_form
    from dojo.assistant.billing import cost_line
    from dojo.assistant.plain_sources import PlainSources
    from dojo.cli.assistant import open_assistant

    question = _typed(question)
    implementation = runnable_implementation(impl)
    with open_assistant(implementation, docs, embedder, live, max_usd) as (api, engine):
        chosen = form or written_form(implementation)
        sources = PlainSources(api, chosen)
        text, outcome = answer(sources.client, engine, question, chosen, k)
        text = "\n".join([text, *landmark_lines(engine, outcome), *sources.lines()])
    print(text, cost_line(api), sep="\n\n")
    raise typer.Exit(0 if outcome.ending == "answered" else 1)


@assistant.command()
def chat(
    docs: Docs = None,
    impl: Impl = None,
    embedder: EmbedderName = None,
    form: Form = None,
    k: TopK = 3,
    live: Live = False,
    max_usd: MaxUsd = None,
) -> None:
    """Ask one question after another, and see each answer as it is written. An empty line ends the chat."""

    from dojo.assistant.answering import written_form
    from dojo.assistant.billing import cost_line
    from dojo.assistant.chat import Chat
    from dojo.assistant.plain_sources import PlainSources
    from dojo.cli.assistant import open_assistant

    implementation = runnable_implementation(impl)
    show = partial(print, end="", file=sys.stdout, flush=True)
    with open_assistant(implementation, docs, embedder, live, max_usd) as (api, engine):
        chosen = form or written_form(implementation)
        sources = PlainSources(api, chosen)
        conversation = Chat(sources.client, engine, chosen, k, show)
        print(tr("Type a question. An empty line ends the chat."))
        with contextlib.suppress(EOFError, KeyboardInterrupt):
            while (question := input("\n> ")).strip():
                conversation.ask(_typed(question))
                show("".join(f"{line}\n" for line in sources.lines()))
    print(f"\n{cost_line(api)}")


@assistant.command("eval")
def evaluate(
    cases: Annotated[Path | None, typer.Option(help="A CSV of prompt,tools. By default, your gate's.")] = None,
    answers: Annotated[
        Path | None, typer.Option(help="A CSV of question,answer. Grades the answers instead of the choice of tools.")
    ] = None,
    docs: Docs = None,
    impl: Impl = None,
    embedder: EmbedderName = None,
    form: Annotated[
        Literal["integrated", "basic"] | None,
        typer.Option(case_sensitive=False, help="The track that answers. By default, the one that you wrote."),
    ] = None,
    k: TopK = 3,
    live: Live = False,
    max_usd: MaxUsd = None,
) -> None:
    """Grade the assistant's choice of tools, or with --answers its answers, on a file of cases."""
    from dojo.assistant.answer_eval import answer_lines, grade_answers, read_answers
    from dojo.assistant.answering import library_tools, written_form
    from dojo.assistant.billing import cost_line
    from dojo.assistant.evaluating import chosen_cases, eval_lines
    from dojo.assistant.plain_sources import PlainSources
    from dojo.cli.assistant import open_assistant

    if answers and cases:
        raise DojoError(tr("--cases grades the choice of tools and --answers grades answers. Give one of them."))
    if not answers and (embedder or form or k != 3):
        raise DojoError(tr("--embedder, --form and -k apply only with --answers."))
    implementation = runnable_implementation(impl)
    if answers:
        rows, track = read_answers(answers), form or written_form(implementation)
        with open_assistant(implementation, docs, embedder, live, max_usd) as (api, engine):
            graded = grade_answers(PlainSources(api, track).client, engine, rows, track, k)
        print(*answer_lines(graded), cost_line(api), sep="\n")
        return
    origin, chosen = chosen_cases(implementation, cases)
    with open_assistant(implementation, docs, "none", live, max_usd) as (api, engine):
        run = engine.tree.load("assistant/tool_eval.py::evaluate")
        report = run(api.client, chosen, library_tools(engine), clock=api.clock)
    print(*eval_lines(report, origin), cost_line(api), sep="\n")


@assistant.command()
def report(
    out: Annotated[Path, typer.Option(metavar="DIR", help="Where to save the plot.")] = Path("corpus-report"),
    docs: Docs = None,
    impl: Impl = None,
    live: Live = False,
    max_usd: MaxUsd = None,
) -> None:
    """Count the documents and plot their lengths, by code execution. Only names and word counts are sent."""
    from dojo.assistant.billing import cost_line
    from dojo.assistant.terminal import printable
    from dojo.cli.assistant import open_assistant

    implementation = runnable_implementation(impl)
    with open_assistant(implementation, docs, "none", live, max_usd) as (api, engine):
        out = out.expanduser()
        # Before anything is billed, so that a plot is never paid for and then lost.
        try:
            out.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise DojoError(tr("{out} cannot be made: {strerror}.", out=out, strerror=cause_of(error))) from None
        made = engine.tree.load("assistant/corpus_report.py::corpus_report")(api.client, engine.documents, out)
    print(tr("Documents: {count}", count=made.documents), *map(printable, made.text.splitlines()), sep="\n")
    print(*(tr("Saved: {path}", path=path) for path in made.files), cost_line(api), sep="\n")


@assistant.command()
def search(
    query: Annotated[str, typer.Argument(help="A question, or some words.")],
    docs: Docs = None,
    impl: Impl = None,
    embedder: EmbedderName = None,
    k: TopK = 3,
    as_json: AsJson = False,
) -> None:
    """Show the passages that best match a query. Claude is not called."""

    from dojo.assistant.summaries import hit_lines, hits_record
    from dojo.assistant.terminal import open_engine

    query = _typed(query)
    implementation = runnable_implementation(impl)
    with open_engine(implementation, docs, embedder) as engine:
        hits = engine.search(query, k)
    if as_json:
        print(json.dumps(hits_record(engine, query, hits), indent=2))
    else:
        print(*hit_lines(engine, hits), sep="\n")


@assistant.command()
def stats(docs: Docs = None, impl: Impl = None, embedder: EmbedderName = None, as_json: AsJson = False) -> None:
    """Count the documents, words and chunks, and name what is left out. Nothing is embedded."""

    from dojo.assistant.summaries import stats_lines, stats_record
    from dojo.assistant.terminal import open_engine

    implementation = runnable_implementation(impl)
    with open_engine(implementation, docs, embedder) as engine:
        shown = json.dumps(stats_record(engine), indent=2) if as_json else "\n".join(stats_lines(engine))
    print(shown)


bench = typer.Typer(help="Measure quality and speed.", no_args_is_help=True)
app.add_typer(bench, name="bench")


@bench.command()
def retrieval(
    dataset: Annotated[Path | None, typer.Argument(help="A BEIR-layout folder. By default, the sample corpus.")] = None,
    impl: Impl = None,
    embedder: Annotated[str | None, typer.Option(help="builtin, local[:MODEL], voyage[:MODEL] or none.")] = None,
    as_json: AsJson = False,
    compare: Annotated[Path | None, typer.Option(metavar="OLD.json", help="An earlier --json output.")] = None,
    only: Annotated[list[str] | None, typer.Option(metavar="SYSTEM", help="Run this system alone. Repeatable.")] = None,
) -> None:
    """Score a retriever beside the reference and rank-bm25."""

    from dojo.assistant.bench.datasets import SAMPLE, read_beir
    from dojo.assistant.bench.retrieval import SYSTEMS, bench_retrieval
    from dojo.assistant.bench.table import print_table, read_earlier
    from dojo.assistant.terminal import show_progress

    data = read_beir(dataset) if dataset else None
    earlier = read_earlier(compare.expanduser(), data.name if data else SAMPLE) if compare else {}
    result = bench_retrieval(runnable_implementation(impl), data, embedder, only or SYSTEMS, show_progress)
    if as_json:
        print(json.dumps(result | ({"earlier": earlier} if compare else {}), indent=2))
    else:
        print_table(result, earlier)
