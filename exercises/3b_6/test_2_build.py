"""Stage 2: the download is mended, and the analyst and the corpus report are built on it."""

import csv
import io
from dataclasses import asdict
from pathlib import Path

import pytest
from anthropic import APIError, NotFoundError
from anthropic.types import Message

from dojo.checking.errors import raises
from dojo.checking.tools import blocks_of, require_same
from dojo.kit.documents import Document
from dojo.kit.models import ALWAYS_THINKING_MODEL, CONTAINER_SECONDS
from dojo.kit.replies import Run
from dojo.language import tr
from dojo.sim import Analysis, CodeFile, CodeRun, Fault, Forever, Redacted, Reply, Search, Thinking

from .experiments import CODE_TOOL, attached, container_of, questions_in, replies_to, uploads

DOWNLOADS = "assistant/downloads.py"
IDS = "assistant/downloads.py::output_file_ids"
SAVE = "assistant/downloads.py::save_outputs"
RUNS = "assistant/analyst.py::read_runs"
ANALYST = "assistant/analyst.py::Analyst"
COUNTS = "assistant/corpus_report.py::word_counts_csv"
REPORT = "assistant/corpus_report.py::corpus_report"

DATA = b"week,kilograms\n1,384\n2,371\n"


@pytest.mark.build(DOWNLOADS)
def test_every_output_is_found(impl, sim, client):
    """Outputs are spread over several commands and replies, among blocks of other kinds."""
    first = [Search("basil"), CodeFile("a.py", "pass"), CodeRun(files={"a.png": b"a", "b.csv": b"b"}), "Nearly."]
    last = [CodeRun(return_code=1, files={"c.png": b"c"}), "Done."]
    paused, ended = replies_to(sim, client, Reply(*first, stop="pause_turn"), last)
    a, b, c = sim.files
    for replies, wanted, situation, advice in [
        (
            [ended],
            [c],
            tr("For one command with one output"),
            tr("Compare the types in the code with your outline of stage 1."),
        ),
        ([paused], [a, b], tr("For one command with two outputs"), tr("Take every item of the result's content.")),
        ([paused, ended], [a, b, c], tr("For a paused reply and its sequel"), tr("Look through all the replies.")),
        ([ended, ended], [c], tr("For an id that comes twice"), tr("Give each id once, or the file is saved twice.")),
    ]:
        require_same(impl.load(IDS)(replies), wanted, situation, advice, where="ids")


@pytest.mark.build(DOWNLOADS)
def test_outputs_are_saved(impl, sim, client, rng, tmp_path, monkeypatch):
    """Files keep their ordinary names and their bytes, in a folder that did not exist."""
    files = {"plot.png": b"\x89PNG\r\n" + rng.randbytes(40), "収穫 2.csv": "週\r\n".encode(), "empty.txt": b""}
    files["収穫\u30003.csv"] = b"3"
    monkeypatch.chdir(tmp_path)
    replies, folder = replies_to(sim, client, [CodeRun(files=files), "Done."]), Path("reports", "今日 [1].d")
    try:
        paths = impl.load(SAVE)(client, replies, folder)
    except FileNotFoundError:
        raise AssertionError(
            tr("Saving to a folder that does not exist failed. Make it first, with its parents.")
        ) from None
    require_same(
        [(path.name, path.parent.resolve() == folder.resolve(), path.read_bytes()) for path in paths],
        [(name, True, content) for name, content in files.items()],
        tr("With each file written as (name, is in the folder, bytes)"),
        tr("Save every output in order, as bytes, and keep a name that does no harm."),
    )


@pytest.mark.build(DOWNLOADS)
def test_a_failed_download_leaves_no_file(impl, sim, client, tmp_path):
    """The error is raised, and no empty file passes for the plot."""
    replies = replies_to(sim, client, [CodeRun(files={"plot.png": b"png"}), "Done."])
    sim.script(Fault(404, path=f"/v1/files/{next(iter(sim.files))}/content"))
    with raises(NotFoundError, tr("A download that gets a 404"), tr("The caller must learn that the plot is missing.")):
        impl.load(SAVE)(client, replies, tmp_path)
    left = [path.name for path in tmp_path.iterdir()]
    assert not left, tr(
        "The download failed, but {left} is left, and looks like a result. Download first, then write.", left=left
    )


@pytest.mark.build(RUNS)
def test_runs_are_paired_with_their_commands(impl, sim, client):
    """A command and its result may be in different replies, among other tools' blocks."""
    opening = [Search("basil"), CodeFile("a.py", "pass"), CodeRun("ls", stdout="a.py\n")]
    paused = Reply(*opening, CodeRun("python a.py", stdout="7\n", stderr="warning\n"), stop="pause_turn")
    replies = replies_to(sim, client, paused, [CodeRun("sleep 999", error="execution_time_exceeded"), "Done."])
    listed, ran = Run("ls", "a.py\n", "", 0), Run("python a.py", "7\n", "warning\n", 0)
    timed_out = Run("sleep 999", error="execution_time_exceeded")
    for given, wanted, situation in [
        (replies[:1], [listed], tr("For a paused reply, whose last call has no result yet")),
        (replies, [listed, ran, timed_out], tr("For a paused reply and its sequel")),
        (replies[1:], [Run("", "7\n", "warning\n", 0), timed_out], tr("For the sequel alone")),
    ]:
        require_same(
            [asdict(run) for run in impl.load(RUNS)(given)],
            [asdict(run) for run in wanted],
            situation,
            tr("Make one Run for each bash result, and find its command by tool_use_id in any of the replies."),
        )


@pytest.mark.build(ANALYST)
def test_the_file_is_uploaded_attached_and_deleted(impl, sim, client):
    """The first question carries the file and the tool, and closing deletes the upload."""
    sim.script([Analysis(plot=None), "Done."])
    analyst = impl.load(ANALYST)(client, "harvest.csv", DATA, model=ALWAYS_THINKING_MODEL)
    replies, sent = analyst.ask("What is the mean?"), sim.replies[0]
    require_same(
        {
            "uploads": [(file.filename, file.content) for file in uploads(sim)],
            "attached": attached(sent),
            "tools": sent.request.get("tools"),
            "model": sent.request["model"],
            "questions": questions_in(sent),
            "returned": [reply.id for reply in replies],
        },
        {
            "uploads": [("harvest.csv", DATA)],
            "attached": [file.id for file in uploads(sim)],
            "tools": [CODE_TOOL],
            "model": ALWAYS_THINKING_MODEL,
            "questions": ["What is the mean?"],
            "returned": [sent.response["id"]],
        },
        tr("After the first question"),
        tr("Upload once, send the question with the file's id and the tool, and return the replies in a list."),
        where="result",
    )
    analyst.close()
    analyst.close()
    assert not uploads(sim), tr("After close() the upload is still stored. Delete it with client.files.delete.")
    sent_so_far, why = len(sim.log), tr("The file is deleted, so raise ValueError before you send anything.")
    with raises(ValueError, tr("A question after close()"), why):
        analyst.ask("And the sum?")
    assert len(sim.log) == sent_so_far, why


@pytest.mark.build(ANALYST)
def test_the_container_is_carried_to_the_next_question(impl, sim, client, monkeypatch):
    """Follow-up questions name the container and carry the conversation, even after a reply that names none."""
    create = client.messages.create

    def name_a_container_only_after_code(**request):
        reply = create(**request)
        if isinstance(reply, Message) and all(block.type != "server_tool_use" for block in reply.content):
            reply.container = None
        return reply

    monkeypatch.setattr(client.messages, "create", name_a_container_only_after_code)
    sim.script([CodeRun("python clean.py"), "Cleaned."], "It had two rows.", [CodeRun("python plot.py"), "Drawn."])
    analyst, asked = impl.load(ANALYST)(client, "harvest.csv", DATA), ["Clean it.", "How long was it?", "Plot that."]
    for question in asked:
        analyst.ask(question)
    first, *later = sim.replies
    for exchange in later:
        assert container_of(exchange) == first.response["container"]["id"], tr(
            "A follow-up passed container={exchange!r}. Without the id of the earlier reply's container it gets "
            "a new one, and the files made so far are gone. Keep reply.container.id, also when a later reply "
            "names no container.",
            exchange=container_of(exchange),
        )
    advice = tr("The API remembers no conversation, so send the earlier questions and their whole replies.")
    require_same(questions_in(later[-1]), asked, tr("In the third request"), advice, where="questions")
    assert blocks_of(later[-1].request["messages"], "bash_code_execution_tool_result"), tr(
        "The runs are lost. {advice}", advice=advice
    )
    assert len(uploads(sim)) == 1, tr(
        "The file was uploaded {count} times. Once is enough: reuse its id.", count=len(uploads(sim))
    )


@pytest.mark.build(ANALYST)
def test_the_file_is_attached_until_there_is_a_container(impl, sim, client):
    """The first reply runs no code, so the file has reached no container."""
    sim.script("Hello. What shall I compute?", [Analysis(plot=None), "Done."])
    analyst = impl.load(ANALYST)(client, "harvest.csv", DATA)
    analyst.ask("Hello.")
    analyst.ask("What is the mean?")
    assert attached(sim.replies[1]), tr(
        "The first reply ran no code and named no container, yet the second question has no container_upload "
        "block. A request that succeeded is no proof that the file arrived. Attach it until a reply names a "
        "container."
    )
    sim.script(Reply(CodeRun("ls"), "It is", stop="max_tokens"), "Done.")
    analyst = impl.load(ANALYST)(client, "harvest.csv", DATA)
    for question in ("What is the mean?", "And the sum?"):
        analyst.ask(question)
    assert container_of(sim.replies[-1]) == sim.replies[-2].response["container"]["id"], tr(
        "A reply that was cut off named a container, and the next request did not. The question is forgotten, but "
        "the container still holds its files. Keep the id as soon as a reply names it."
    )


@pytest.mark.build(ANALYST)
def test_a_pause_is_resumed_within_a_limit(impl, sim, client):
    """A paused reply goes back as the last message, in the same container, at most MAX_REQUESTS times in all."""
    pause = Reply("Working.", CodeRun("python slow.py"), stop="pause_turn")
    sim.script(pause, "Done.", Forever(pause))
    analyst = impl.load(ANALYST)(client, "harvest.csv", DATA)
    stops = [reply.stop_reason for reply in analyst.ask("Analyse it.")]
    advice = tr(
        "pause_turn is no answer. Append the reply, send again with no new user message, and return every reply."
    )
    require_same(stops, ["pause_turn", "end_turn"], tr("After one pause"), advice, where="stop_reasons")
    first, second = sim.replies
    assert second.request["messages"][-1]["role"] == "assistant", advice
    assert container_of(second) == first.response["container"]["id"], tr(
        "The request after the pause names no container, or another one. Pass the paused reply's container id."
    )
    count = len(analyst.ask("Once more."))
    assert count == len(sim.replies) - 2 == 5, tr(
        "For a model that pauses for ever you sent {count} requests and returned {count2} replies. Each is "
        "billed, so stop at MAX_REQUESTS, which is 5.",
        count=len(sim.replies) - 2,
        count2=count,
    )


@pytest.mark.build(ANALYST)
def test_an_unfinished_question_is_forgotten(impl, sim, client):
    """After a cut-off, empty, blank or refused reply, or an error, the next question still works."""
    analyst = impl.load(ANALYST)(client, "harvest.csv", DATA, model=ALWAYS_THINKING_MODEL)
    sim.script(Reply("\n\n", CodeRun("ls"), stop="pause_turn"), [" ", CodeRun("pwd"), "Ready."])
    analyst.ask("Start.")
    blank = (Reply("\n\n", thinks=False), Reply(Thinking("Hm."), "\n"))
    for step in (
        Reply("The mean is", stop="max_tokens"),
        Reply(),
        *blank,
        Reply("So.", Redacted()),
        Reply("No.", stop="refusal"),
        Reply("So", stop="stop_sequence"),
    ):
        sim.script(step)
        analyst.ask("Unfinished.")
    sim.script(Fault(400), "Fine.")
    with raises(APIError, tr("A request that is refused"), tr("Only an expired container calls for another try.")):
        analyst.ask("Failed.")
    analyst.ask("Last.")
    advice = tr(
        "Work on a copy of the history. Keep it only if the last reply stopped with end_turn, has content, and does "
        "not end in a thinking or redacted_thinking block."
    )
    require_same(questions_in(sim.replies[-1]), ["Start.", "Last."], tr("In the end"), advice, where="questions")


@pytest.mark.build(ANALYST)
@pytest.mark.expects_violation
def test_an_expired_container_is_replaced(impl, sim, client):
    """After the simulator's 404 for the container, the question is asked afresh with the file attached, once."""
    sim.script(Forever([Analysis(plot=None), "Done."]))
    analyst = impl.load(ANALYST)(client, "harvest.csv", DATA)
    analyst.ask("What is the mean?")
    sim.clock.advance(CONTAINER_SECONDS + 1)
    advice = tr(
        "Its files went with it. Catch NotFoundError, forget the container and the history, and attach the file."
    )
    try:
        analyst.ask("And the sum?")
    except NotFoundError:
        raise AssertionError(
            tr("The container had expired, and the simulator's 404 got through. {advice}", advice=advice)
        ) from None
    sent = sim.replies[-1]
    require_same(
        {"container": container_of(sent), "attached files": len(attached(sent)), "questions": questions_in(sent)},
        {"container": None, "attached files": 1, "questions": ["And the sum?"]},
        tr("After the container expired"),
        advice,
        where="request",
    )
    sim.clock.advance(CONTAINER_SECONDS + 1)
    try:
        analyst.ask("And the mode?")
    except NotFoundError:
        raise AssertionError(
            tr("A second container expired later on. Each question gets its own second try.")
        ) from None
    sim.clear_script()
    sim.script(Fault(404, times=2), "Done.")
    with raises(
        NotFoundError, tr("A second 404 in a row"), tr("That request named no container, so the cause is another.")
    ):
        analyst.ask("And the median?")


@pytest.mark.build(ANALYST)
def test_a_404_without_a_container_is_raised(impl, sim, client):
    """A first question names no container, so its 404 is no expiry."""
    sim.script(Fault(404), "Done.")
    analyst = impl.load(ANALYST)(client, "harvest.csv", DATA)
    advice = tr("No container was named, so the cause is another, such as an unknown model. Do not ask again.")
    with raises(NotFoundError, tr("A 404 for the first question"), advice):
        analyst.ask("What is the mean?")


@pytest.mark.build(COUNTS)
def test_words_are_counted_in_both_languages(impl, rng):
    """The CSV has a row for each document, whatever its name holds."""
    length = rng.randrange(3, 40)
    counts = [("b.md", "word " * length, length), ("日誌.md", "原因を調査 OK", 6), ('a, "new"\nfile.md', "", 0)]
    table = impl.load(COUNTS)([Document(source, words) for source, words, _ in counts])
    assert isinstance(table, bytes), tr(
        "word_counts_csv gave a {name}. An upload is bytes: encode it.", name=type(table).__name__
    )
    require_same(
        list(csv.reader(io.StringIO(table.decode("utf-8-sig"), newline=""))),
        [["source", "words"], *([source, str(count)] for source, _, count in counts)],
        tr("Read back as a CSV"),
        tr("Count with count_words, since Japanese has no spaces, and let csv.writer do the quoting."),
        where="rows",
    )


@pytest.mark.build(REPORT, COUNTS, ANALYST, RUNS, DOWNLOADS)
def test_the_corpus_report(impl, sim, client, rng, tmp_path):
    """The report has the count, the text and the plot. No document's text is sent, and nothing stays stored."""
    documents = [Document(f"{n}.md", "confidential " * rng.randrange(1, 50)) for n in range(rng.randrange(2, 9))]
    stored = []

    def work(request):
        stored.extend(file.content for file in uploads(sim))
        return Reply(Analysis(plot="lengths.png"), "One moment.", stop="pause_turn")

    sim.script(work, "Here is the plot.")
    report = impl.load(REPORT)(client, documents, tmp_path, model=ALWAYS_THINKING_MODEL)
    sent = sim.replies[0].request
    assert "confidential" not in str([sent, stored]), tr("The documents' text was sent. Names and counts are enough.")
    require_same(
        {
            "uploaded": stored,
            "model": sent["model"],
            "questions": questions_in(sim.replies[0]),
            "documents": report.documents,
            "text": report.text,
            "files": [(path.name, path.read_bytes()[:4]) for path in report.files],
        },
        {
            "uploaded": [impl.load(COUNTS)(documents)],
            "model": ALWAYS_THINKING_MODEL,
            "questions": [impl.load("assistant/corpus_report.py::REPORT_QUESTION")],
            "documents": len(documents),
            "text": "Here is the plot.",
            "files": [("lengths.png", b"\x89PNG")],
        },
        tr("For a report that paused once"),
        tr("Ask an Analyst about the CSV. Take the files from all of its replies, and the text from the last."),
        where="result",
    )
    left = [file.filename for file in sim.files.values()]
    assert not left, tr(
        "{left} is still stored by the Files API. Close the analyst, and delete each output once saved.", left=left
    )
