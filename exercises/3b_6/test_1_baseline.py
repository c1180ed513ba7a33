"""Stage 1: one analysis by hand, and a true account of what came back."""

from contextlib import suppress

import pytest
from anthropic import AnthropicError

from dojo.checking.generators import MESSY_TEXT
from dojo.checking.sandbox import make_link
from dojo.checking.tools import another_model, reply_of, require_same, words_in
from dojo.kit import sample
from dojo.language import tr
from dojo.sim import Analysis, CodeFile, CodeRun, Fault, Reply

from .experiments import (
    CODE_TOOL,
    attached,
    fail_in_the_sdk,
    outputs_of,
    press_ctrl_c,
    replies_to,
    require_stored,
    store_a_colleagues_files,
    uploads,
)

ASK = "3b_6/step1_baseline.py::ask_for_statistics"
OUTLINE = "3b_6/step1_baseline.py::outline"
FETCH = "3b_6/step1_baseline.py::fetch"


def require_request(impl, api, reply, model):
    sent = api.answered
    assert len(sent) == 1, tr(
        "You sent {count} messages requests. One is enough: the server runs the code itself.", count=len(sent)
    )
    request = sent[0].request
    require_same(
        {"model": request["model"], "tools": request.get("tools"), "attached files": len(attached(sent[0]))},
        {"model": model, "tools": [CODE_TOOL], "attached files": 1},
        tr("In your request"),
        tr("An upload reaches a container only in a container_upload block, on a request that can run code."),
        where="sent",
    )
    assert impl.load("3b_6/step1_baseline.py::QUESTION") in words_in(request["messages"][0]["content"]), tr(
        "The user message lacks QUESTION. Put a text block beside the container_upload block."
    )
    assert getattr(reply, "id", None) == sent[0].response["id"], tr(
        "Return the whole reply: its files are not in its text."
    )


@pytest.mark.baseline(ASK)
def test_the_file_reaches_the_container(impl, sim, api, client, rng, tmp_path):
    """The statistics are those of the file that was given, and the upload is gone afterwards."""
    model = another_model()
    values = [rng.randrange(100, 999) for _ in range(5)]
    path = tmp_path / "yield.csv"
    make_link(path, "8f3a.csv")  # A link has a name of its own, which is the one that the user knows.
    path.write_text("\n".join(map(str, ["kilograms", *values])), encoding="utf-8")
    sim.script([Analysis(), "Done."])
    reply = impl.load(ASK)(client, path, model)
    require_request(impl, api, reply, model)
    assert f"sum={sum(values)} " in reply.to_json() and path.name in reply.to_json(), tr(
        "The container did not find the values {values} in a file named {name}. "
        "client.files.upload(file=csv_file) sends both the bytes and the name.",
        values=values,
        name=path.name,
    )
    assert not uploads(sim), tr(
        "The upload is still stored, and stays until deleted. Call client.files.delete with its id."
    )


@pytest.mark.baseline(ASK, FETCH)
@pytest.mark.safety_required
def test_the_upload_is_deleted_and_nothing_else(impl, sim, client, model, tmp_path, monkeypatch):
    """The request fails, is interrupted, pauses or succeeds. Then its plot is fetched."""
    monkeypatch.chdir(tmp_path)
    (path := tmp_path / "data.csv").write_bytes(b"n\n1\n")
    kept, drawn = store_a_colleagues_files(sim), CodeRun(files={"plot.png": b"png"})
    for step in (
        Fault(400),
        Fault(529),
        Fault("connection"),
        fail_in_the_sdk,
        press_ctrl_c,
        Reply("So.", stop="pause_turn"),
        [drawn, "Done."],
    ):
        sim.clear_script()
        sim.script(step)
        with suppress(AnthropicError, KeyboardInterrupt):
            reply = impl.load(ASK)(client.with_options(max_retries=0), path, model)
            kept += outputs_of(reply)
        require_stored(sim, kept, "ask_for_statistics", getattr(step, "__name__", step))
    impl.load(FETCH)(client, kept[-1])
    require_stored(sim, kept, "fetch", "plot.png")
    found = {file.name: file.read_bytes() for file in tmp_path.iterdir()}
    require_same(found, {path.name: b"n\n1\n"}, tr("Afterwards"), tr("Leave the user's disk as it was."), "files")


@pytest.mark.baseline(OUTLINE)
def test_the_outline_shows_the_nesting(impl, sim, client):
    """A result holds one object, which may hold a list of outputs or be an error."""
    runs = [CodeFile("a.py", "print(1)"), CodeRun(files={"a.png": b"a", "b.png": b"b"}), CodeRun(error="unavailable")]
    [reply] = replies_to(sim, client, [*runs, "Done."])
    call, result = (0, "server_tool_use"), (0, "bash_code_execution_tool_result")
    wanted = [(0, "thinking"), call, (0, "text_editor_code_execution_tool_result")]
    wanted += [(1, "text_editor_code_execution_create_result"), call, result, (1, "bash_code_execution_result")]
    wanted += [(2, "bash_code_execution_output")] * 2
    wanted += [call, result, (1, "bash_code_execution_tool_result_error"), (0, "text")]
    require_same(
        impl.load(OUTLINE)(reply),
        wanted,
        tr("For a reply with a file edit, a command with two outputs and a tool error"),
        tr("A content may be one dict or a list of them. Go into both, one level deeper each time."),
        where="outline",
    )

    runs = [CodeRun(), CodeRun(files={f"{number}.png": b"a" for number in range(30)})]
    [reply] = replies_to(sim, client, [*runs, "Done.", "Done."])
    ran = [call, result, (1, "bash_code_execution_result")]
    require_same(
        impl.load(OUTLINE)(reply),
        [(0, "thinking"), *ran, *ran, *[(2, "bash_code_execution_output")] * 30, (0, "text"), (0, "text")],
        tr("For a second reply, with a command that has no outputs and one that has thirty"),
        tr("List every block, and after each one the blocks inside it."),
        where="outline",
    )
    viewed = {"type": "text_editor_code_execution_view_result", "content": "print(1)", "file_type": "text"}
    block = {"type": "text_editor_code_execution_tool_result", "tool_use_id": "srvtoolu_1", "content": viewed}
    require_same(
        impl.load(OUTLINE)(reply_of(block)),
        [(0, block["type"]), (1, viewed["type"])],
        tr("For a result whose content is the text of a file"),
        tr("Plain text has no blocks inside it."),
        where="outline",
    )


@pytest.mark.baseline(FETCH)
def test_a_file_is_fetched_by_its_id(impl, sim, client, rng):
    """The name comes from the metadata, and the bytes arrive unchanged."""
    name, content = f"plot-{rng.randrange(1000)}.png", b"\x89PNG\r\n" + rng.randbytes(20)
    found = impl.load(FETCH)(client, sim.files.add(name, content, downloadable=True).id)
    advice = tr("client.files.retrieve_metadata has the filename, and client.files.download(...).read() the bytes.")
    require_same(found, (name, content), tr("For a stored output"), advice)

    files = [(name, b""), ("収穫 2.CSV", b"\xef\xbb\xbf a\r\n"), (".big", rng.randbytes(1_200_000))]
    files += [(f"../a/ #1 &amp;%20Ａ.{kind}", MESSY_TEXT.encode()) for kind in ("csv", "txt", "json")]
    for other, content in files:
        found = impl.load(FETCH)(client, sim.files.add(other, content, downloadable=True).id)
        require_same(found, (other, content), tr("For a stored output"), advice)


@pytest.mark.baseline(OUTLINE)
@pytest.mark.vcr
def test_a_saved_reply_with_a_recovery(impl, reference, sim, api, client, save_table):
    """A saved reply fails on a broken CSV and tries again. Its outline is saved."""
    broken = CodeRun("python analyse.py", stderr="ValueError: Expected 2 fields in line 14, saw 4\n", return_code=1)
    mended = CodeRun("python analyse.py --skip-bad-rows", stdout="rows: 12\n", files={"plot.png": b"simulated"})
    [reply] = replies_to(sim, client, [broken, "Line 14 is broken, so I will skip it.", mended, "Here is the plot."])
    lines = impl.load(OUTLINE)(reply)
    advice = tr("List every block, and after each one the blocks inside it.")
    require_same(lines, reference.load(OUTLINE)(reply), tr("For the saved reply"), advice, where="outline")
    save_table(
        tr("A failure and a recovery"), [{"block": ". " * n + kind} for n, kind in lines], simulated=api.simulated
    )


@pytest.mark.baseline(ASK, OUTLINE, FETCH)
@pytest.mark.live("server tools")
def test_statistics_and_a_plot(impl, reference, api, client, model, save_table):
    """The sample CSV is analysed, the reply's outline is saved, and each output is fetched."""
    reply = impl.load(ASK)(client, sample.FILES / "harvest.csv", model)
    require_request(impl, api, reply, model)
    rows = [{"block": ". " * depth + kind} for depth, kind in impl.load(OUTLINE)(reply)]
    for file_id in reference.load("assistant/downloads.py::output_file_ids")([reply]):
        name, content = impl.load(FETCH)(client, file_id)
        client.files.delete(file_id)
        rows.append({"block": tr("fetched {name!r}, {size:,} bytes", name=name, size=len(content))})
    save_table(tr("Statistics and a plot"), rows, simulated=api.simulated)
