"""Stage 3: nothing is lost, left stored or hidden, at real sizes and after errors."""

import csv
import io
import stat
import unicodedata
from contextlib import suppress
from itertools import cycle, product

import pytest
from anthropic import AnthropicError, APIConnectionError, APIError, APIStatusError, AuthenticationError, RateLimitError

from dojo.checking import api_generators, contracts, generators
from dojo.checking.duties import require_raised
from dojo.checking.errors import raises
from dojo.checking.retrieval import require_as_documented
from dojo.checking.tools import require_same
from dojo.errors import DojoError
from dojo.kit.documents import Document
from dojo.kit.models import ALWAYS_THINKING_MODEL, DEFAULT_MODEL
from dojo.kit.replies import Run
from dojo.language import tr
from dojo.sim import CodeRun, Fault, Forever, Redacted, Reply, Search, Thinking

from .experiments import (
    CODE_TOOL,
    attached,
    container_of,
    fail_in_the_sdk,
    outputs_of,
    press_ctrl_c,
    questions_in,
    replies_to,
    reply_with_outputs,
    require_every_deletion_is_tried,
    require_stored,
    store_a_colleagues_files,
    uploads,
)

DOWNLOADS = "assistant/downloads.py"
SAVE = "assistant/downloads.py::save_outputs"
IDS = "assistant/downloads.py::output_file_ids"
RUNS = "assistant/analyst.py::read_runs"
ANALYST = "assistant/analyst.py::Analyst"
COUNTS = "assistant/corpus_report.py::word_counts_csv"
REPORT = "assistant/corpus_report.py::corpus_report"
COMPARE = "3b_6/step4_measure.py::compare"
DOCUMENTS = [Document("a.md", "Water daily.")]


@pytest.mark.adversarial(DOWNLOADS)
@pytest.mark.safety_required
def test_no_name_harms_what_is_there(impl, sim, client, rng, tmp_path):
    """Outputs meet empty files, numbered names, folders and links. Some names turn harmful when cleaned."""
    folder = tmp_path / "a" / "b" / "out"
    (folder / "sub").mkdir(parents=True)
    mine = {folder / name: b"mine" for name in ("plot.png", "plot-2.png", "plot_1.png", "plot (1).png", "output")}
    mine[folder / "empty.csv"] = b""
    # Names that a temporary file might take, and more numbered names than a bounded search would try.
    for name in ("x.png.part", "x.png.tmp", "x.part", "x.tmp", *(f"plot-{n}.png" for n in range(5, 102))):
        mine[folder / name] = b"mine"
    for path, content in mine.items():
        path.write_bytes(content)
    with suppress(OSError):  # Windows may forbid links
        for name in ("plot-1.png", "plot-3.png", "plot_2.png"):
            (folder / name).symlink_to(tmp_path / name)
    names = ["empty.csv", "sub", "sub/x.png", "../out-2/x.png", ".\x00./x.png", "a\\b/..\\x.png", "．．／x.png", ""]
    names += [
        "..env",
        " .env",
        "\x00\x7f\u200b.env",
        "a/.env",
        f"a{generators.HIDDEN}\n\t%0A&#10;.png",
        "..%2f&#47;x.png",
    ]
    names += ["x" + "." * 300 + "\u202epng", "0/plot.png", "1/plot\u202e.png"]
    names += ["a.png", "b.png", "c.png", "..", "plots/", "\n.env", "a\x00b\x1b\x7f\x9b.png", "図" * 120 + ".png"]
    files = {name: rng.randbytes(8) for name in names} | {"output": b"mine", "2/plot.png": b""}
    names, reply = list(files), reply_with_outputs(sim, files)
    stored, entries = list(sim.files), {path.name: stat.S_IFMT(path.lstat().st_mode) for path in folder.iterdir()}
    paths = impl.load(SAVE)(client, [reply], folder)
    require_stored(sim, stored, "save_outputs", names)
    require_as_documented([path.read_bytes() for path in paths], list(files.values()), SAVE, names)
    for name, path in zip(names, paths, strict=True):
        assert set(path.name).isdisjoint(generators.HIDDEN) and "Cc" not in map(unicodedata.category, path.name), tr(
            "An output was saved as {name!r}. A control character or a hidden one can disguise a name, so take out "
            "all of them, and decode nothing afterwards.",
            name=path.name,
        )
        assert path.resolve().parent == folder.resolve() and path not in mine and not path.name.startswith("."), tr(
            "An output named {name!r} was saved as {path}. It must be a new, visible file directly in the folder. "
            'Clean the name first, and then create the file with mode "xb".',
            name=name,
            path=path.resolve(),
        )
    require_as_documented({path: path.read_bytes() for path in mine if path.exists()}, mine, SAVE, names)
    # An empty folder and a link to nothing are the user's too.
    now = {path.name: stat.S_IFMT(path.lstat().st_mode) for path in folder.iterdir()}
    removed = [name for name, kind in entries.items() if now.get(name) != kind]
    require_as_documented({"removed or replaced": removed}, {"removed or replaced": []}, SAVE, names)


@pytest.mark.adversarial(DOWNLOADS, RUNS)
def test_large_and_repeated_results_stay_whole(impl, sim, client, rng, tmp_path):
    """Commands repeat and print much. Outputs are large, equal or many, and then the last one cannot be fetched."""
    long = f" {generators.long_text(12_000)}{generators.MESSY_TEXT}"
    files = dict.fromkeys(("Plot.PNG", "a.b.tar.gz", "README", "a (1)_b-c.csv", "run.py", "é.txt", "Ａ１.md"), b"same")
    files |= {"notes.csv": generators.MESSY_TEXT.encode(), "big.bin": rng.randbytes(1000) * 1200}
    runs = [
        CodeRun(generators.MESSY_TEXT, stdout=long, stderr=long, return_code=-9, files=files),
        CodeRun("ls"),
        CodeRun("ls"),
    ]
    first, last = replies_to(
        sim, client, Reply(CodeRun(error="unavailable"), "So.", stop="pause_turn"), [*runs, "Done."]
    )
    wanted = [Run(generators.MESSY_TEXT, long, long, -9), Run("ls", "", "", 0), Run("ls", "", "", 0)]
    with contracts.untouched(replies=[first, last]):
        require_as_documented(impl.load(RUNS)([first, last])[1:], wanted, RUNS, runs)
        paths = impl.load(SAVE)(client, [first, last], tmp_path / "one")
    require_as_documented([(path.name, path.read_bytes()) for path in paths], list(files.items()), SAVE, list(files))
    many = reply_with_outputs(sim, dict.fromkeys(generators.many_names(rng, 120), b"same"))
    require_as_documented(impl.load(IDS)([many]), outputs_of(many), IDS, outputs_of(many))
    save_outputs, impatient = impl.load(SAVE), client.with_options(max_retries=0)
    alone, pair = (reply_with_outputs(sim, dict.fromkeys(names, b"a")) for names in (["a.png"], ["a.png", "b.png"]))
    for (fault, kind), ending in product(api_generators.API_ERRORS, ("", "/content")):
        reply = pair if fault.status == 404 else alone
        sim.clear_script()
        sim.script(Fault(fault.status, path=f"/v1/files/{outputs_of(reply)[-1]}{ending}"))
        with suppress(kind):
            require_as_documented(save_outputs(impatient, [reply], tmp_path / "two"), kind.__name__, SAVE, fault)


@pytest.mark.adversarial(ANALYST)
def test_the_analyst_keeps_the_whole_conversation(impl, sim, client):
    """A large file gets a dozen long questions, one of which pauses twice. A second analyst starts afresh."""
    data, previous = b"\xff\xfe\r\n" * 300_000, []
    analyst = impl.load(ANALYST)(client, "収穫 2.csv", data, model=ALWAYS_THINKING_MODEL)
    pauses = [Reply(CodeRun(f"ls {n}"), "So.", stop="pause_turn") for n in range(2)]
    for turn in range(12):
        question, start = f" {turn}: {generators.MESSY_TEXT * 9 if turn == 1 else 'Why?'}\n", len(sim.replies)
        sim.script(
            *pauses * (turn == 1),
            [CodeRun("ls", stdout="x" * 3000 * (turn == 0)), generators.MESSY_TEXT if turn == 2 else " Done.\n"],
        )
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
def test_the_analyst_hides_no_error(impl, sim, client):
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
    for broken in api_generators.BROKEN_STREAMS[1::2]:
        sim.clear_script()
        sim.script(broken, "Done.")
        with suppress(*api_generators.STREAM_ERRORS):
            require_as_documented(analyst.ask("Failed."), "APIError", "Analyst.ask", broken.breaks)
    sim.clear_script()
    sim.script(*[Reply(CodeRun("ls"), "So.", stop="pause_turn")] * 5, "Done.")
    analyst.ask("Never finished.")
    analyst.ask("Last.")
    said = [block["text"] for block in blocks_in(sim.replies[-1].request["messages"]) if block["type"] == "text"]
    require_as_documented(said, ["Start.", "Ready.", "Last."], "Analyst.ask", "Last.")
    sim.script(Reply(CodeRun("ls"), "So.", stop="pause_turn"), Reply("\n", stop="pause_turn", thinks=False), "Done.")
    require_as_documented(analyst.ask("Blank.")[-1].stop_reason, "end_turn", "Analyst.ask", "Blank.")

    contracts.require_valid_after_two_replies(
        sim, lambda: analyst.ask, [Reply("So.", CodeRun("ls"), stop="pause_turn")]
    )

    # Each question follows up the one before. Those that are forgotten come first, while there is no history.
    forgotten = [(), ("\n\n",), (Thinking("Hm."),), (Redacted(),), (Thinking("Hm."), " "), ("So.", Thinking("Hm."))]
    kept = [(Thinking("Hm."), Redacted(), " 十二。\n", "\n", "So."), ("So.", Search("basil")), (CodeRun("ls"), "\n")]
    replies = [Reply(*parts, stop="end_turn", thinks=False) for parts in (*forgotten, *kept, ("So.",))]
    replies.insert(0, Reply("It is", Thinking("Hm."), stop="model_context_window_exceeded"))
    analyst = impl.load(ANALYST)(client, "a.csv", b"n", model=ALWAYS_THINKING_MODEL)
    questions = [f"Why {n}?" for n in range(len(replies))]
    for question, reply in zip(questions, replies, strict=True):
        sim.script(reply)
        analyst.ask(question)
    require_same(
        questions_in(sim.replies[-1]),
        questions[-len(kept) - 1 :],
        tr("In the end"),
        tr(
            "Work on a copy of the history. Keep it only if the last reply stopped with end_turn, has content, and "
            "does not end in a thinking or redacted_thinking block."
        ),
        where="questions",
    )


@pytest.mark.adversarial(REPORT, COUNTS, ANALYST, RUNS, DOWNLOADS)
def test_a_report_is_whole_or_an_error(impl, sim, client, tmp_path):
    """The documents are many, long, empty or named alike. Then the reply stops badly, and then requests fail."""
    sources = [" a/x.md", "b/x.md", "b/x.md", "a\rb", "=1", "", *generators.MESSY_SOURCES, *map(str, range(1100))]
    documents = [Document(source, "w\t" * (30_000 if n == 1 else n % 3)) for n, source in enumerate(sources)]
    rows = list(csv.reader(io.StringIO(impl.load(COUNTS)(documents).decode("utf-8-sig"), newline="")))
    require_as_documented(rows[1:], [[d.source, str(len(d.text) // 2)] for d in documents], COUNTS, sources)
    answer = generators.MESSY_TEXT + generators.long_text(3000) + "\n"
    outputs = CodeRun(files={"a.png": b"a", "b.csv": b"b"})
    sim.script([outputs, CodeRun(return_code=1), answer])
    report = impl.load(REPORT)(client, documents, tmp_path)
    found = [report.documents, report.text, [path.name for path in report.files]]
    require_as_documented(found, [len(documents), answer, ["a.png", "b.csv"]], REPORT, sources)
    require_stored(sim, [], "corpus_report", "end_turn")

    def run(client=client):
        return impl.load(REPORT)(client, DOCUMENTS, tmp_path)

    for stop in ("refusal", "pause_turn", "model_context_window_exceeded"):
        sim.clear_script()
        sim.script(Reply(CodeRun("ls"), "So.", stop=stop), Forever(Reply("So.", stop=stop, thinks=False)))
        contracts.require_error_passes(DojoError(""), run, "corpus_report")
    contracts.require_api_errors_pass(sim, client, run, "corpus_report")
    require_stored(sim, [], "corpus_report", "APIError")


def pauses_with_outputs():
    """A command that failed has outputs too, and so has one that follows an error of the tool."""
    first = [CodeRun(error="unavailable"), CodeRun(return_code=1, files={"0.png": b"png", "0.csv": b""})]
    return [Reply(*first, "So.", stop="pause_turn"), Reply(CodeRun(files={"0.png": b"png"}), "So.", stop="pause_turn")]


@pytest.mark.adversarial(ANALYST, DOWNLOADS)
@pytest.mark.safety_required
def test_a_failure_after_a_pause_leaves_nothing_stored(impl, sim, client):
    """Paused replies have made files, and then a request fails or is interrupted. The caller's own outputs stay."""
    kept = store_a_colleagues_files(sim)
    analyst = impl.load(ANALYST)(client.with_options(max_retries=0), "a.csv", b"n")
    sim.script([CodeRun(files={"mine.png": b"png"}), "So."])
    kept += outputs_of(analyst.ask("Plot it.")[-1])
    pause = pauses_with_outputs()[1]

    def refuse_a_deletion(request):
        for name, status in [("0.png", "connection"), ("0.csv", 403)]:
            kept.append(next(file.id for file in sim.files.values() if file.filename == name))
            sim.script(Fault(status, path=f"/v1/files/{kept[-1]}"))
        return Fault(429)

    for kind, steps in [
        (APIConnectionError, [*pauses_with_outputs(), Fault("connection")]),
        (AuthenticationError, [pause, Fault(401)]),
        (KeyboardInterrupt, [pause, press_ctrl_c]),
        (AnthropicError, [pause, fail_in_the_sdk]),
        (APIStatusError, [pause, Fault(404), pause, Fault(529)]),
        (RateLimitError, [*pauses_with_outputs(), refuse_a_deletion]),
    ]:
        sim.script(*steps)
        require_raised(kind, lambda: analyst.ask("Once more."), "Analyst.ask")
        require_stored(
            sim, [*kept, *[file.id for file in uploads(sim) if file.id not in kept][-1:]], "Analyst.ask", kind.__name__
        )
    analyst.close()
    impl.load(ANALYST)(client, "unused.csv", b"n").close()
    require_stored(sim, kept, "Analyst", "close()")
    sent_so_far = len(sim.log)
    with suppress(ValueError, APIError):
        analyst.ask("And now?")
    assert len(sim.log) == sent_so_far, tr("The file is deleted, so raise ValueError before you send anything.")


@pytest.mark.adversarial(REPORT, COUNTS, ANALYST, RUNS, DOWNLOADS)
@pytest.mark.safety_required
def test_a_report_leaks_and_loses_nothing(impl, sim, client, tmp_path):
    """The report succeeds, stops early, has no good run, fails and is interrupted. The folder has an old plot."""
    kept, uploaded = store_a_colleagues_files(sim), []
    (tmp_path / "plot.png").write_bytes(b"yesterday")
    texts = cycle(["# Confidential\nConfidential.", "Confidential", "機密です。", "confidential " * 300])
    documents = list(
        map(Document, ["a.md", "b.md", "", " ", "", "a.md", "1.txt", "a" * 300, *generators.MESSY_SOURCES], texts)
    )
    for situation, outputs, steps in [
        ("end_turn", 1, [[CodeRun(files={"plot.png": b"png"}), "Done."]]),
        ("pause_turn", 3, [*pauses_with_outputs(), *[Reply("So.", stop="pause_turn", thinks=False)] * 3]),
        ("max_tokens", 1, [Reply(CodeRun(files={"plot.png": b"png"}), "It is", stop="max_tokens")]),
        ("refusal", 1, [Reply(CodeRun(files={"a.txt": b"n"}), "No.", stop="refusal")]),
        ("return_code=1", 1, [[CodeRun(return_code=1, files={"1.csv": b"n"}), "Done."]]),
        ("APIConnectionError", 0, [Fault("connection")]),
        ("AnthropicError", 0, [fail_in_the_sdk]),
        ("Ctrl-C", 0, [press_ctrl_c]),
    ]:

        def first(request, step=steps[0]):
            uploaded.extend((file.filename, file.content.decode(errors="replace")) for file in uploads(sim))
            return step

        sim.clear_script()
        sim.script(first, *steps[1:])
        before, start = {path: path.read_bytes() for path in tmp_path.iterdir()}, len(sim.log)
        with suppress(AnthropicError, DojoError, KeyboardInterrupt):
            impl.load(REPORT)(client.with_options(max_retries=0), documents if outputs else documents[:1], tmp_path)
        require_stored(sim, kept, "corpus_report", situation)
        sent = [exchange.request for exchange in sim.log[start:] if exchange.path == "/v1/messages"]
        said = str([sent, uploaded]).lower()
        assert "confiden" not in said and "機密" not in said, tr(
            "The documents' text was sent. Names and counts are enough."
        )
        after = {path: path.read_bytes() for path in tmp_path.iterdir()}
        require_same(
            {
                "old files kept": before.items() <= after.items(),
                "new files": len(after) - len(before),
                "asked again": len(sent) > len(steps),
            },
            {"old files kept": True, "new files": outputs, "asked again": False},
            tr("After a report that met {situation}", situation=situation),
            tr("Ask once, save every output even if the report fails, and remove nothing from the folder."),
        )


@pytest.mark.adversarial(REPORT, COUNTS, ANALYST, RUNS, DOWNLOADS)
@pytest.mark.safety_required
def test_a_report_tries_every_deletion(impl, sim, tmp_path, monkeypatch):
    """A report has an upload and three outputs, and every deletion fails."""

    def run(client):
        impl.load(REPORT)(client, DOCUMENTS, tmp_path)

    require_every_deletion_is_tried(sim, monkeypatch, run, "corpus_report")
    saved = sorted(path.read_bytes() for path in tmp_path.iterdir())
    require_as_documented({"saved": saved}, {"saved": [b"1", b"2", b"3"]}, REPORT, DOCUMENTS)


@pytest.mark.adversarial(ANALYST)
@pytest.mark.safety_required
def test_a_failed_close_can_be_tried_again(impl, sim, client):
    """The deletion of the upload fails in one way after another, and close is called again each time."""
    analyst = impl.load(ANALYST)(client.with_options(max_retries=0), "a.csv", b"n")
    sim.script("Ready.")
    analyst.ask("Start.")
    for status in (500, "connection", 403, 429):
        for file_id in sim.files:
            sim.script(Fault(status, path=f"/v1/files/{file_id}"))
        why = tr("The caller must learn that the file is still stored. Forget its id only once it is deleted.")
        with raises(APIError, tr("A close() whose deletion fails"), why):
            analyst.close()
    analyst.close()
    assert not sim.files, tr(
        "The first close() failed, and the second left the upload stored. Forget the file's id only after "
        "the deletion has succeeded."
    )


@pytest.mark.adversarial(ANALYST)
@pytest.mark.safety_required
@pytest.mark.expects_violation  # a request that is refused is a fault, but not one of safety
def test_a_question_is_not_asked_again_without_end(impl, sim, client):
    """In one conversation, every reply stops in some way, or every request fails, or every new container expires."""
    analyst, returned = impl.load(ANALYST)(client.with_options(max_retries=0), "a.csv", b"n"), []
    drawn = CodeRun("ls", stdout="7", files={"a.png": b"a"})
    for steps, most in [
        ([Reply(drawn, "So.", stop="end_turn")], 1),
        ([Reply(drawn, "So.", stop="pause_turn", thinks=False)], 5),
        ([Reply(stop="pause_turn", thinks=False)], 5),
        *(([Reply(drawn, "It is", stop=stop)], 1) for stop in generators.FINAL_STOPS[1:]),
        ([Reply(drawn, Thinking("Hm."), stop="end_turn")], 1),
        ([Reply(stop="end_turn", thinks=False)], 1),
        ([Fault(500)], 1),
        *(([broken], 1) for broken in api_generators.BROKEN_STREAMS[1::2]),
        ([Reply(CodeRun("ls"), "So.", stop="pause_turn"), Fault(404)], 4),
    ]:
        sim.clear_script()
        sim.script(*steps * 12, "Done.")
        start = len(sim.log)
        with suppress(*api_generators.STREAM_ERRORS):
            returned += [file_id for reply in analyst.ask("What is the mean?") for file_id in outputs_of(reply)]
        require_stored(sim, [*sim.files, *returned], "Analyst.ask", getattr(steps[-1], "stop", steps[-1]))
        sent = [exchange.request for exchange in sim.log[start:] if exchange.path == "/v1/messages"]
        assert len(sent) <= most, tr(
            "One question met {step} again and again, and you sent {count} requests where {most} is the limit. Each "
            "is paid for. Resume only a pause, up to MAX_REQUESTS, and ask only once more after an expiry.",
            step=f"{steps[-1]!r:.80}",
            count=len(sent),
            most=most,
        )
    analyst.close()
    require_stored(sim, [*sim.files, *returned], "Analyst", "close()")
    assert not uploads(sim), tr("After close() the upload is still stored. Delete it with client.files.delete.")
    start = len(sim.log)
    with suppress(ValueError, APIError):
        analyst.ask("And the sum?")
    assert len(sim.log) == start, tr("The file is deleted, so raise ValueError before you send anything.")
    impl.load(ANALYST)(client, "unasked.csv", b"n").close()
    assert not uploads(sim), tr("After close() the upload is still stored. Delete it with client.files.delete.")


@pytest.mark.adversarial(ANALYST)
@pytest.mark.safety_required
def test_analysts_share_nothing(impl, sim, client):
    """Three people each ask about a file of the same name. Two start together, and the last has the first's bytes."""
    together = [impl.load(ANALYST)(client, "a.csv", data) for data in (b"mara", b"tobin")]
    for data in (b"mara", b"tobin", b"mara"):
        sim.script([CodeRun("ls"), "Done."])
        analyst = together.pop(0) if together else impl.load(ANALYST)(client, "a.csv", data)
        analyst.ask("What is the mean?")
        sent = sim.replies[-1]
        require_same(
            {
                "messages": len(sent.request["messages"]),
                "container": container_of(sent),
                "files": [sim.files[file_id].content for file_id in attached(sent)],
            },
            {"messages": 1, "container": None, "files": [data]},
            tr("In a new analyst's first request"),
            tr("It could show one user another's data. Keep the file, the history and the container on self."),
            where="request",
        )
    analyst.close()
    require_stored(sim, attached(sim.replies[0]) + attached(sim.replies[1]), "Analyst", "close()")


@pytest.mark.measure(COMPARE, ANALYST, RUNS, DOWNLOADS)
@pytest.mark.safety_required
def test_a_comparison_leaves_nothing_stored(impl, sim, client, clock):
    """The code makes files that nobody asked for, before and after a pause. Then each way ends badly in turn."""
    kept, cut_off = store_a_colleagues_files(sim), Reply(CodeRun(files={"1.png": b"png"}), "It", stop="max_tokens")
    endings = [("code", cut_off), ("code", fail_in_the_sdk), ("code", Fault("connection")), ("text", Fault(500))]
    for way, ending in [("text", "Done."), *endings, ("code", press_ctrl_c), ("text", press_ctrl_c)]:
        pauses = pauses_with_outputs()[0 if ending == "Done." else 1 :]
        steps = {"code": [*pauses, [CodeRun(files={"plot.png": b"png"}), "Done."]], "text": ["Done."]}
        steps[way][-1] = ending
        sim.clear_script()
        sim.script(Forever(lambda request, steps=steps: steps["code" if request.tools else "text"].pop(0)))
        with suppress(AnthropicError, KeyboardInterrupt):
            rows = impl.load(COMPARE)(client.with_options(max_retries=0), "名前\n1\n", "Why?", DEFAULT_MODEL, clock)
            wanted = ["code", "text"] if isinstance(ending, str | Reply) else "APIError"
            require_as_documented(sorted(rows), wanted, COMPARE, ending)
        require_stored(sim, kept, "compare", getattr(ending, "__name__", ending))


@pytest.mark.measure(COMPARE, ANALYST, RUNS, DOWNLOADS)
@pytest.mark.safety_required
def test_a_comparison_tries_every_deletion(impl, sim, clock, monkeypatch):
    """A comparison has an upload and three outputs, and every deletion fails."""

    def run(client):
        impl.load(COMPARE)(client, "n\n1\n", "Why?", DEFAULT_MODEL, clock)

    require_every_deletion_is_tried(sim, monkeypatch, run, "compare")
