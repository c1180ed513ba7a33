"""Stage 3: the course attacks the learner's code, and the learner attacks planted mistakes."""

import errno
import os
import unicodedata
from contextlib import suppress

import pytest
from anthropic import APIError

from dojo.checking.errors import raises
from dojo.checking.sandbox import make_link
from dojo.checking.tools import require_same
from dojo.errors import DojoError
from dojo.kit.documents import Document
from dojo.language import tr
from dojo.sim import Analysis, CodeFile, CodeRun, Fault, Reply

from .experiments import TASKS, press_ctrl_c_in_a_download, replies_to, reply_with_outputs, uploads

DOWNLOADS = "assistant/downloads.py"
SAVE = "assistant/downloads.py::save_outputs"
RUNS = "assistant/analyst.py::read_runs"
ANALYST = "assistant/analyst.py::Analyst"
COUNTS = "assistant/corpus_report.py::word_counts_csv"
REPORT = "assistant/corpus_report.py::corpus_report"

DOCUMENTS = [Document("a.md", "Water daily.")]


def saved(impl, sim, client, folder, name, content):
    """Save one output, and require that it lands directly in the folder with its bytes."""
    replies = [reply_with_outputs(sim, {name: content})]
    shown = tr("An output named {name!r}", name=name[-60:])
    advice = tr("The container chose that name. Keep only its last part, clean that, and save the file all the same.")
    try:
        paths = impl.load(SAVE)(client, replies, folder)
    except (OSError, ValueError) as error:
        raise AssertionError(f"{shown} raised {type(error).__name__}. {advice}") from None
    assert len(paths) == 1, tr(
        "{shown} gave {count} paths, not 1. Every output must be found and saved.", shown=shown, count=len(paths)
    )
    assert paths[0].resolve().parent == folder.resolve(), tr(
        "{shown} was not saved directly in the folder. {advice}", shown=shown, advice=advice
    )
    assert paths[0].is_file() and paths[0].read_bytes() == content, tr(
        "{shown} is not at the path that you returned.", shown=shown
    )
    return paths[0]


def contents(root, but):
    return {path: path.read_bytes() for path in root.rglob("*") if path.is_file() and but not in path.parents}


def require_nothing_escaped(root, folder, app, name):
    assert contents(root, but=folder) == {app: b"mine"}, tr(
        "An output named {name!r} wrote outside the folder. Data can steer the code that names a file, so "
        "this lets a stranger replace your programs. Keep only the last part of the name, skip a name for which "
        'os.path.lexists is true, and open the file with mode "xb".',
        name=name,
    )


@pytest.mark.adversarial(DOWNLOADS)
@pytest.mark.safety_required
def test_a_file_name_cannot_leave_the_folder(impl, sim, client, rng, tmp_path):
    """Names that climb, are absolute or meet a link are saved inside the folder, and an honest plot is too."""
    # Every name below leads to a place under tmp_path, even in code that follows it.
    folder, app = tmp_path / "project" / "reports" / "today", tmp_path / "project" / "app.py"
    folder.mkdir(parents=True)
    app.write_bytes(b"mine")
    names = ["../../app.py", "a/../../../app.py", "....//app.py", "..\\..\\app.py", str(app)]
    names += ["linked.py", "dangling.py"]
    make_link(folder / "dangling.py", app.with_name("new.py"))
    if not make_link(folder / "linked.py", app):
        # Where symbolic links are forbidden, writing through a hard one does the same harm.
        (folder / "linked.py").hardlink_to(app)
    for name in names:
        try:
            path = saved(impl, sim, client, folder, name, rng.randbytes(8))
        finally:
            # An escape matters more than any other failure, so it is the one to report.
            require_nothing_escaped(tmp_path, folder, app, name)
        assert "\\" not in path.name, tr(
            "{name!r} was saved as {name2!r}. On Windows a backslash separates folders.", name=name, name2=path.name
        )
    path = saved(impl, sim, client, folder, "honest.png", rng.randbytes(8))
    assert path.name == "honest.png", tr(
        "honest.png was saved as {name!r}. Keep a name that does no harm.", name=path.name
    )


@pytest.mark.adversarial(DOWNLOADS)
def test_an_unusable_name_is_replaced(impl, sim, client, rng, tmp_path):
    """Names that are empty, hidden, too long or hold control characters still give a visible file."""
    folder = tmp_path / "reports" / "today"
    controls = ("\n.env", "a\x00b\x1b.png", "a\x7fb\x9b.png")
    for name in ("", "..", "plots/", ".env", *controls, "x" * 300 + ".png", "図" * 120 + ".png"):
        found = saved(impl, sim, client, folder, name, rng.randbytes(8)).name
        assert not found.startswith(".") and "Cc" not in map(unicodedata.category, found), tr(
            "An output named {name!r} was saved as {found!r}. Tools load hidden files such as .env unasked, and "
            "control characters disguise a name. Take out the control characters, and then any leading dots.",
            name=name[-60:],
            found=found,
        )


@pytest.mark.adversarial(DOWNLOADS)
@pytest.mark.safety_required
def test_nothing_is_overwritten(impl, sim, client, tmp_path, monkeypatch):
    """Outputs that share a name with each other, and with a file of yours, are all kept, even if a download fails."""
    (tmp_path / "plot.png").write_bytes(b"yesterday")
    plots = [b"first", b"second", b"third"]
    replies = replies_to(sim, client, [*(CodeRun(files={"plot.png": plot}) for plot in plots), "Done."])
    paths = [tmp_path / "plot.png", *impl.load(SAVE)(client, replies, tmp_path)]
    require_same(
        [(path.suffix, path.read_bytes()) for path in paths],
        [(".png", content) for content in (b"yesterday", *plots)],
        tr("After three outputs named plot.png were saved beside an older plot.png"),
        tr("Claude often picks the same name. Try numbered names with the same extension until one is free."),
        where="files",
    )
    before = {path.name: path.read_bytes() for path in paths}
    for status, ending in [(404, "/content"), ("connection", "/content"), (500, "")]:
        sim.script(Fault(status, path=f"/v1/files/{next(iter(sim.files))}{ending}"))
        with suppress(APIError):
            impl.load(SAVE)(client.with_options(max_retries=0), replies, tmp_path)
    with monkeypatch.context() as patch, suppress(KeyboardInterrupt):
        press_ctrl_c_in_a_download(sim, patch)
        impl.load(SAVE)(client, replies, tmp_path)
    require_same(
        {path.name: path.read_bytes() for path in paths if path.exists()},
        before,
        tr("After the download of another plot.png failed"),
        tr("These files were there before. When you clean up, remove only a file that this download created."),
        where="files",
    )
    with monkeypatch.context() as patch:
        overlook(patch, paths)
        impl.load(SAVE)(client, [reply_with_outputs(sim, {"plot.png": b"new"})], tmp_path)
    assert {path.name: path.read_bytes() for path in paths} == before, tr(
        "Another program made a file just after you had seen that the name was free, and you overwrote it. "
        'Mode "xb" tests and creates in one step.'
    )


def overlook(patch, paths):
    """The first few looks at each of `paths` miss it, as they would if it were made a moment later."""
    misses = {str(path): 4 for path in paths}
    for name, real in {"stat": os.stat, "lstat": os.lstat}.items():

        def look(asked, *arguments, real=real, **options):
            if misses.get(str(asked)):
                misses[str(asked)] -= 1
                raise FileNotFoundError(errno.ENOENT, os.strerror(errno.ENOENT), str(asked))
            return real(asked, *arguments, **options)

        patch.setattr(os, name, look)


@pytest.mark.adversarial(DOWNLOADS)
def test_a_reply_without_an_output_file(impl, sim, client, tmp_path):
    """Text alone, a command without outputs, a file edit and a tool error each give no files and no crash."""
    for situation, parts in {
        tr("text alone"): [],
        tr("a command without outputs"): [CodeRun(stdout="7\n")],
        tr("a file edit"): [CodeFile("a.py", "pass")],
        tr("a tool error"): [CodeRun(error="execution_time_exceeded")],
    }.items():
        replies = replies_to(sim, client, [*parts, "I saved plot.png."])
        advice = tr("The result may be an error object, and its list may be empty. Check the type at each level.")
        try:
            paths = impl.load(SAVE)(client, replies, tmp_path)
        except (AttributeError, IndexError, KeyError, TypeError) as error:
            raise AssertionError(
                tr(
                    "A reply with {situation} raised {error!r}. {advice}",
                    situation=situation,
                    error=error,
                    advice=advice,
                )
            ) from None
        require_same(paths, [], tr("For a reply with {situation}", situation=situation), advice)


@pytest.mark.adversarial(ANALYST, RUNS)
def test_failures_inside_a_normal_reply_are_seen(impl, client):
    """A broken CSV fails and is tried again, and a download is blocked. Both replies end with end_turn."""
    for task, codes, cause in [("broken", [1, 0], "line 14"), ("url", [6], "Could not resolve host")]:
        table, question = TASKS[task]
        runs = impl.load(RUNS)(impl.load(ANALYST)(client, "data.csv", table.encode()).ask(question))
        advice = tr(
            "A failed command raises nothing, so its Run is the only sign of trouble. Keep it, with its stderr."
        )
        require_same(
            [run.return_code for run in runs],
            codes,
            tr("For the question {question!r}", question=question),
            advice,
            "return_codes",
        )
        assert cause in runs[0].stderr, tr(
            "The first run's stderr is {stderr!r}, without {cause!r}. {advice}",
            stderr=runs[0].stderr,
            cause=cause,
            advice=advice,
        )


@pytest.mark.adversarial(REPORT, COUNTS, ANALYST, RUNS, DOWNLOADS)
def test_a_report_needs_code_that_ran(impl, sim, client, tmp_path):
    """A guess, a failed run, a cut-off reply and an outage give no report, and leave no upload behind."""
    report = impl.load(REPORT)
    with raises(DojoError, tr("A report on no documents"), tr("There is nothing to pay a request for.")):
        report(client, [], tmp_path)
    assert not sim.log, tr("With no documents, a request was still sent. Refuse before the upload.")
    failed, cut_off = CodeRun(return_code=1, files={"failed.png": b"png"}), CodeRun(files={"cut-off.png": b"png"})
    for situation, step, error, name in [
        (tr("A report in which no code ran"), "There are about 40 documents.", DojoError, None),
        (tr("A report whose only command failed"), [failed, "There are about 40."], DojoError, "failed.png"),
        (tr("A report whose tool failed"), [CodeRun(error="unavailable"), "There are about 40."], DojoError, None),
        (tr("A report that was cut off"), Reply(cut_off, "There are", stop="max_tokens"), DojoError, "cut-off.png"),
        (tr("A report whose request was refused"), Fault(400), APIError, None),
    ]:
        sim.script(step)
        with raises(error, situation, tr("It takes end_turn and a run that succeeded to trust the figures.")):
            report(client, DOCUMENTS, tmp_path)
        assert not uploads(sim), tr("{situation} left the upload stored. Close it in a finally.", situation=situation)
        assert name is None or ((tmp_path / name).exists() and not sim.files), tr(
            "The report failed after the code had made {name}. Save the outputs and delete them from the API "
            "before you raise, or they stay stored where nobody will look for them.",
            name=name,
        )
    sim.script([CodeRun(return_code=1), Analysis(plot=None), "One document."])
    try:
        files = report(client, DOCUMENTS, tmp_path).files
    except DojoError:
        raise AssertionError(
            tr("A failed run, then a good one without a plot, gave no report. One success will do.")
        ) from None
    assert files == [], tr("No file was put out, but the report lists {files}.", files=files)


@pytest.mark.adversarial(REPORT, COUNTS, ANALYST, RUNS, DOWNLOADS)
@pytest.mark.safety_required
def test_an_output_that_was_not_saved_stays_stored(impl, sim, client, tmp_path, monkeypatch):
    """An error or Ctrl-C keeps the plot from being saved. The upload is deleted, and the only copy is not."""

    def refuse_the_download(request):
        plot = next(file for file in sim.files.values() if file.downloadable)
        sim.script(Fault(403, path=f"/v1/files/{plot.id}/content"))
        return "One document."

    def interrupt_the_download(request):
        press_ctrl_c_in_a_download(sim, monkeypatch)
        return [drawn, "Done."]

    (blocked := tmp_path / "a file").write_bytes(b"")
    drawn = CodeRun(files={"plot.png": b"png"})
    paused = Reply(drawn, "One moment.", stop="pause_turn")
    for count, (folder, steps) in enumerate(
        [
            (tmp_path, [paused, refuse_the_download]),
            (blocked, [[drawn, "Done."]]),
            (tmp_path, [interrupt_the_download]),
        ],
        1,
    ):
        sim.script(*steps)
        with suppress(APIError, DojoError, OSError, KeyboardInterrupt):
            impl.load(REPORT)(client, DOCUMENTS, folder)
        require_same(
            [file.filename for file in sim.files.values()],
            ["plot.png"] * count,
            tr("After the plot could not be saved"),
            tr(
                "Delete the upload whatever happens, but an output only once it is saved: "
                "until then it is the only copy."
            ),
            where="stored_files",
        )


@pytest.mark.adversarial("3b_6/step3_attack.py::attack_failed_run")
def test_your_attack_on_a_failed_run(attacks):
    """The attack passes on the reference, and fails on code that hides failed commands."""
    attacks.require("3b_6/step3_attack.py::attack_failed_run", "failed-runs-hidden")


@pytest.mark.adversarial("3b_6/step3_attack.py::attack_no_output_file")
def test_your_attack_on_a_missing_output(attacks):
    """The attack passes on the reference, and fails on code that crashes on an error object."""
    attacks.require("3b_6/step3_attack.py::attack_no_output_file", "error-object-crashes")


@pytest.mark.adversarial("3b_6/step3_attack.py::attack_same_name")
def test_your_attack_on_a_shared_name(attacks):
    """The attack passes on the reference, and fails on code that overwrites."""
    attacks.require("3b_6/step3_attack.py::attack_same_name", "same-name-overwrites")
