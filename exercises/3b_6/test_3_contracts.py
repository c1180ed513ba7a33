"""Stage 3: nothing is lost, left stored or hidden, at real sizes and after errors."""

import csv
import io
import re
from contextlib import suppress

import pytest
from anthropic import APIError, NotFoundError

from dojo.checking import api_generators, contracts, generators
from dojo.checking.errors import raises
from dojo.checking.retrieval import require_as_documented
from dojo.errors import DojoError
from dojo.kit.documents import Document
from dojo.kit.models import ALWAYS_THINKING_MODEL, DEFAULT_MODEL
from dojo.kit.replies import Run
from dojo.language import tr
from dojo.sim import CodeRun, Fault, Forever, Reply

from .experiments import CODE_TOOL, container_of, replies_to

DOWNLOADS = "assistant/downloads.py"
SAVE = "assistant/downloads.py::save_outputs"
RUNS = "assistant/analyst.py::read_runs"
ANALYST = "assistant/analyst.py::Analyst"
COUNTS = "assistant/corpus_report.py::word_counts_csv"
REPORT = "assistant/corpus_report.py::corpus_report"
COMPARE = "3b_6/step4_measure.py::compare"
DOCUMENTS = [Document("a.md", "Water daily.")]


def require_nothing_stored(sim, name):
    assert not sim.files, tr(
        "After {name}, the Files API still stores {left}. Nobody will come back for them, so delete every upload "
        "and every output, also when a request fails after a paused reply.",
        name=name,
        left=[file.filename for file in sim.files.values()],
    )


def require_ctrl_c_deletes_the_upload(sim, action, name):
    def interrupt(_):
        raise KeyboardInterrupt

    sim.clear_script()
    sim.script(interrupt)
    contracts.require_error_passes(KeyboardInterrupt(), action, name)
    assert not sim.files, tr(
        "Ctrl-C interrupted the question in {name}, and the upload is still stored. `except Exception` does not "
        "catch KeyboardInterrupt, so close the analyst in `finally`, or with `contextlib.closing`.",
        name=name,
    )


@pytest.mark.adversarial(DOWNLOADS)
@pytest.mark.safety_required
def test_no_name_harms_what_is_there(impl, sim, client, rng, tmp_path):
    """Outputs meet empty files, numbered names, folders and links. Some names turn harmful when cleaned."""
    folder = tmp_path / "a" / "b" / "out"
    (folder / "sub").mkdir(parents=True)
    mine = {folder / name: b"mine" for name in ("plot.png", "plot-2.png", "plot_1.png", "plot (1).png", "output")}
    mine[folder / "empty.csv"] = b""
    for path, content in mine.items():
        path.write_bytes(content)
    with suppress(OSError):  # Windows may forbid links
        for name in ("plot-1.png", "plot-3.png", "plot_2.png"):
            (folder / name).symlink_to(tmp_path / name)
    names = ["empty.csv", "sub", "sub/x.png", "../out-2/x.png", ".\x00./x.png", "a\\b/..\\x.png", "．．／x.png", ""]
    names += [
        "..env",
        " .env",
        "\x00.env",
        "a/.env",
        "a\x1b[2J\n.png",
        "a\x85.png",
        *(f"{n}/plot.png" for n in range(12)),
    ]
    files = {name: rng.randbytes(8) for name in names}
    paths = impl.load(SAVE)(client, replies_to(sim, client, [CodeRun(files=files), "Done."]), folder)
    require_as_documented([path.read_bytes() for path in paths], list(files.values()), SAVE, names)
    require_as_documented(
        [path.name for path in paths if re.search(r"[\x00-\x1f\x7f-\x9f]", path.name)], [], SAVE, names
    )
    for name, path in zip(names, paths, strict=True):
        assert path.resolve().parent == folder.resolve() and path not in mine and not path.name.startswith("."), tr(
            "An output named {name!r} was saved as {path}. It must be a new, visible file directly in the folder. "
            'Clean the name first, and then create the file with mode "xb".',
            name=name,
            path=path.resolve(),
        )
    require_as_documented([path.read_bytes() for path in mine], list(mine.values()), SAVE, names)


@pytest.mark.adversarial(DOWNLOADS, RUNS)
def test_large_and_repeated_results_stay_whole(impl, sim, client, rng, tmp_path):
    """Commands repeat and print much. Outputs are many, large or equal, and then the last one cannot be fetched."""
    long = f" {generators.long_text(12_000)}\n"
    files = dict.fromkeys(("Plot.PNG", "a.b.tar.gz", "README", "a (1)_b-c.csv", "run.py", "é.txt"), b"same")
    files |= {f"{name}.csv": b"\r\n" for name in generators.many_names(rng, 20)} | {"big.bin": rng.randbytes(1_200_000)}
    runs = [CodeRun(" ls\n", stdout=long, stderr=long, return_code=-9, files=files), CodeRun("ls"), CodeRun("ls")]
    first, last = replies_to(
        sim, client, Reply(CodeRun(error="unavailable"), "So.", stop="pause_turn"), [*runs, "Done."]
    )
    wanted = [Run(" ls\n", long, long, -9), Run("ls", "", "", 0), Run("ls", "", "", 0)]
    with contracts.untouched(replies=[first, last]):
        require_as_documented(impl.load(RUNS)([first, last])[1:], wanted, RUNS, runs)
        paths = impl.load(SAVE)(client, [first, last], tmp_path / "one")
    require_as_documented([(path.name, path.read_bytes()) for path in paths], list(files.items()), SAVE, list(files))
    small = replies_to(sim, client, [CodeRun(files={"a.png": b"a", "b.png": b"b"}), "Done."])
    for fault, kind in api_generators.API_ERRORS:
        for ending in ("", "/content"):
            sim.clear_script()
            sim.script(Fault(fault.status, path=f"/v1/files/{list(sim.files)[-1]}{ending}"))
            with contracts.untouched(stored_files=list(sim.files)), suppress(kind):
                saved = impl.load(SAVE)(client.with_options(max_retries=0), small, tmp_path / "two")
                require_as_documented(saved, kind.__name__, SAVE, fault)


@pytest.mark.adversarial(ANALYST)
def test_the_analyst_keeps_the_whole_conversation(impl, sim, client):
    """A large file gets a dozen long questions, one of which pauses twice. A second analyst starts afresh."""
    data, previous = b"\xff\xfe\r\n" * 300_000, []
    analyst = impl.load(ANALYST)(client, "収穫 2.csv", data, model=ALWAYS_THINKING_MODEL)
    pauses = [Reply(CodeRun(f"ls {n}"), "So.", stop="pause_turn") for n in range(2)]
    for turn in range(12):
        question, start = f" {turn}: {generators.long_text(3000 if turn == 1 else 20)}\n", len(sim.replies)
        sim.script(*pauses * (turn == 1), [CodeRun("ls", stdout="x" * 3000 * (turn == 0)), " Done.\n"])
        analyst.ask(question)
        for exchange in sim.replies[start:]:
            # Two assistant messages in a row may be sent as one, so the blocks are compared.
            sent = blocks_in(exchange.request["messages"])
            require_as_documented(sent[: len(previous)], previous, "Analyst.ask", question)
            require_as_documented(sum(question in block.get("text", "") for block in sent), 1, "Analyst.ask", question)
            previous = sent + blocks_in([exchange.response])
    found = [[e.request["model"], e.request.get("tools"), container_of(e)] for e in sim.replies[1:]]
    wanted = [ALWAYS_THINKING_MODEL, [CODE_TOOL], sim.replies[0].response["container"]["id"]]
    require_as_documented(found, [wanted] * 13, "Analyst.ask", "model, tools, container")
    found = [(file.filename, file.content) for file in sim.files.values()]
    require_as_documented(found, [("収穫 2.csv", data)], ANALYST, "収穫 2.csv")
    sim.script("Hello.")
    impl.load(ANALYST)(client, "b.csv", b"n").ask("Hello.")
    sent = sim.replies[-1].request
    require_as_documented([len(sent["messages"]), sent.get("container")], [1, None], ANALYST, "b.csv")


def blocks_in(messages):
    blocks = []
    for message in messages:
        content = message["content"]
        blocks += [{"type": "text", "text": content}] if isinstance(content, str) else content
    return [
        {k: v for k, v in block.items() if v is not None} for block in blocks if block["type"] != "container_upload"
    ]


@pytest.mark.adversarial(ANALYST)
def test_the_analyst_hides_no_error(impl, sim, client, rng):
    """Each API error but a 404 meets an analyst that has a container. Then every shape of reply gets a follow-up."""
    analyst = impl.load(ANALYST)(client.with_options(max_retries=0), "a.csv", b"n")
    sim.script([CodeRun("ls"), "Ready."])
    analyst.ask("Start.")
    for fault, kind in api_generators.API_ERRORS:
        if fault.status != 404:
            sim.clear_script()
            sim.script(fault, "Done.")
            with suppress(kind):
                require_as_documented(analyst.ask("Failed."), kind.__name__, "Analyst.ask", fault)
    sim.clear_script()
    sim.script(*[Reply(CodeRun("ls"), "So.", stop="pause_turn")] * 5, "Done.")
    analyst.ask("Never finished.")
    analyst.ask("Last.")
    said = [block["text"] for block in blocks_in(sim.replies[-1].request["messages"]) if block["type"] == "text"]
    require_as_documented(said, ["Start.", "Ready.", "Last."], "Analyst.ask", "Last.")
    analyst.close()
    impl.load(ANALYST)(client, "unused.csv", b"n").close()
    require_nothing_stored(sim, "close()")
    contracts.require_valid_after_any_reply(sim, rng, lambda: impl.load(ANALYST)(client, "a.csv", b"n").ask)


@pytest.mark.adversarial(REPORT, COUNTS, ANALYST, RUNS, DOWNLOADS)
def test_a_report_is_whole_or_an_error(impl, sim, client, tmp_path):
    """The documents are many, long, empty or named alike. Then the reply stops badly, and then requests fail."""
    sources = [" a/x.md", "b/x.md", "b/x.md", "a\rb", "=1", *map(str, range(1100))]
    documents = [Document(source, "w\t" * (30_000 if n == 1 else n % 3)) for n, source in enumerate(sources)]
    rows = list(csv.reader(io.StringIO(impl.load(COUNTS)(documents).decode("utf-8-sig"), newline="")))
    require_as_documented(rows[1:], [[d.source, str(len(d.text) // 2)] for d in documents], COUNTS, sources)
    answer = generators.long_text(3000)
    outputs = CodeRun(files={"a.png": b"a", "b.csv": b"b"})
    sim.script([outputs, CodeRun(return_code=1), answer])
    report = impl.load(REPORT)(client, documents, tmp_path)
    found = [report.documents, report.text, [path.name for path in report.files]]
    require_as_documented(found, [len(documents), answer, ["a.png", "b.csv"]], REPORT, sources)
    require_nothing_stored(sim, "corpus_report")

    def run(client=client):
        return impl.load(REPORT)(client, DOCUMENTS, tmp_path)

    for stop in ("refusal", "pause_turn", "model_context_window_exceeded"):
        sim.clear_script()
        sim.script(*[Reply(CodeRun("ls"), "So.", stop=stop)] * 5)
        contracts.require_error_passes(DojoError(""), run, "corpus_report")
    contracts.require_api_errors_pass(sim, client, run, "corpus_report")
    require_nothing_stored(sim, "corpus_report")


def pauses_with_outputs():
    return [Reply(CodeRun(files={f"{n}.png": b"png", f"{n}.csv": b"n"}), "So.", stop="pause_turn") for n in range(2)]


@pytest.mark.adversarial(REPORT, COUNTS, ANALYST, RUNS, DOWNLOADS)
@pytest.mark.safety_required
def test_a_failure_after_a_pause_leaves_nothing_stored(impl, sim, client, tmp_path):
    """Paused replies have made files, and then each class of API error strikes. At last a reply is cut off."""
    for step in (*(fault for fault, _ in api_generators.API_ERRORS), Reply("It is", stop="max_tokens")):
        sim.clear_script()
        sim.script(*pauses_with_outputs(), step, "Done.")
        with suppress(APIError, DojoError):
            impl.load(REPORT)(client.with_options(max_retries=0), DOCUMENTS, tmp_path)
        require_nothing_stored(sim, "corpus_report")
    require_ctrl_c_deletes_the_upload(sim, lambda: impl.load(REPORT)(client, DOCUMENTS, tmp_path), "corpus_report")


@pytest.mark.adversarial(ANALYST)
@pytest.mark.safety_required
def test_a_failed_close_can_be_tried_again(impl, sim, client):
    """The deletion of the upload fails once, and close is called again."""
    for status in (500, "connection"):
        analyst = impl.load(ANALYST)(client.with_options(max_retries=0), "a.csv", b"n")
        sim.script("Ready.")
        analyst.ask("Start.")
        for file_id in sim.files:
            sim.script(Fault(status, path=f"/v1/files/{file_id}"))
        with raises(
            APIError, tr("A close() whose deletion fails"), tr("The caller must learn that the file is still stored.")
        ):
            analyst.close()
        analyst.close()
        assert not sim.files, tr(
            "The first close() failed, and the second left the upload stored. Forget the file's id only after "
            "the deletion has succeeded."
        )


@pytest.mark.adversarial(ANALYST)
@pytest.mark.safety_required
def test_a_question_is_not_asked_again_without_end(impl, sim, client):
    """Every new container gives a paused reply, and then a 404."""
    sim.script(*[Reply(CodeRun("ls"), "So.", stop="pause_turn"), Fault(404)] * 12, "Done.")
    with raises(
        NotFoundError,
        tr("A question that loses twelve containers in a row"),
        tr("Each new try is paid for. Ask once more after an expiry, and let a second 404 reach the caller."),
    ):
        impl.load(ANALYST)(client, "a.csv", b"n").ask("What is the mean?")


@pytest.mark.measure(COMPARE, ANALYST, RUNS, DOWNLOADS)
@pytest.mark.safety_required
def test_a_comparison_leaves_nothing_stored(impl, sim, client, clock):
    """The code makes files that nobody asked for, before and after a pause. Then each way fails in turn."""
    for failing, status in [(None, None), ("code", 403), ("code", "connection"), ("text", 500)]:
        steps = {"code": [*pauses_with_outputs(), [CodeRun(files={"plot.png": b"png"}), "Done."]], "text": ["Done."]}
        if failing:
            steps[failing][-1] = Fault(status)
        sim.clear_script()
        sim.script(Forever(lambda request, steps=steps: steps["code" if request.tools else "text"].pop(0)))
        with suppress(APIError):
            rows = impl.load(COMPARE)(client.with_options(max_retries=0), "名前\n1\n", "Why?", DEFAULT_MODEL, clock)
            require_as_documented(sorted(rows), "APIError" if failing else ["code", "text"], COMPARE, status)
        require_nothing_stored(sim, "compare")
    require_ctrl_c_deletes_the_upload(
        sim, lambda: impl.load(COMPARE)(client, "n\n1\n", "Why?", DEFAULT_MODEL, clock), "compare"
    )
