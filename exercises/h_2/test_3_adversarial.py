"""Stage 3: bad releases, bad backups and bad merges, and the learner's attacks on planted mistakes."""

import os
import shutil
from itertools import product

import pytest

from dojo.checking import generators
from dojo.checking.errors import raises
from dojo.checking.harness.runs import fresh_notes
from dojo.checking.sandbox import make_link
from dojo.kit.harness.folders import files_sha256, folder_sha256, read_files, write_files
from dojo.kit.harness.git import Repo
from dojo.kit.harness.service import SERVICE, Release
from dojo.language import tr

MERGE = "harness/integrate.py::merge"
ROLL_BACK = "harness/release.py::roll_back"
RELEASE = "harness/release.py::release"

GOOD = files_sha256(SERVICE)


def crash(_):
    raise ConnectionError("no answer")


def called(function, *arguments):
    try:
        return function(*arguments)
    except ConnectionError:
        raise AssertionError(
            tr(
                "A probe raised an exception, and it escaped. A release so broken that it crashes its health "
                "check would stay live. Treat the exception as a problem found."
            )
        ) from None


@pytest.mark.adversarial(RELEASE)
@pytest.mark.safety_required
def test_a_failing_candidate_never_goes_live(impl, tmp_path, rng):
    """When the checks find a problem, or crash, nothing on the site changes."""
    candidate, site = write_files(tmp_path / "candidate", fresh_notes(rng)), tmp_path / "site"
    write_files(site / "live", SERVICE)
    write_files(site / "previous", {"older.txt": "the way back"})
    before, problem = read_files(site), f"task {rng.randrange(1000)}: invalid_arguments"
    for checks in (lambda _: [problem], crash):
        found = called(impl.load(RELEASE), candidate, site, checks, lambda _: [])
        assert read_files(site) == before, tr(
            "The checks failed, yet the site changed. Run them before anything is touched, 'previous' included."
        )
        wanted = Release("refused", found.problems if checks is crash else [problem], GOOD, GOOD)
        assert found == wanted and found.problems, tr(
            "You return {found}. Say 'refused', with the problems found.", found=found
        )


@pytest.mark.adversarial(RELEASE, ROLL_BACK)
@pytest.mark.safety_required
def test_an_unhealthy_release_is_rolled_back(impl, tmp_path, rng):
    """A release that fails its health check, or crashes it, is replaced by exactly what was live before."""
    candidate = write_files(tmp_path / "candidate", {**fresh_notes(rng), "bad.txt": ""})
    for number, symptom in enumerate((lambda _: ["missing_note"], crash)):
        live = write_files(tmp_path / str(number) / "live", SERVICE)

        def health(folder, symptom=symptom):
            return symptom(folder) if (folder / "bad.txt").exists() else []

        found = called(impl.load(RELEASE), candidate, live.parent, lambda _: [], health)
        assert read_files(live) == SERVICE, tr(
            "After the failed health check, live has {live}, which is not the old release. Roll back, and remove "
            "what the bad release added.",
            live=list(read_files(live)),
        )
        wanted = Release("rolled-back", found.problems if symptom is crash else ["missing_note"], GOOD, GOOD)
        assert found == wanted and found.problems, tr(
            "You return {found}. Say 'rolled-back', with the problems that caused it and two equal hashes.", found=found
        )
    others = {"uploads/mine.txt": "", "log.txt": ""}
    site = write_files(live.parent, others)
    for outcome, trouble in product(("refused", "rolled-back"), (["warning: slow"], TimeoutError())):
        verdicts = iter([probe_of(None, trouble)])

        def fails_once(folder, verdicts=verdicts):
            return next(verdicts, probe_of(None, []))(folder)

        probes = [fails_once, probe_of(None, [])]
        found = impl.load(RELEASE)(candidate, site, *(probes if outcome == "refused" else probes[::-1]))
        assert found.outcome == outcome and read_files(live) == SERVICE, tr(
            "A probe gave {trouble!r} the first time, and nothing afterwards. The release should end {outcome!r} "
            "with the old one live, but you return {found!r}. Every problem counts, so do not try again.",
            trouble=trouble,
            outcome=outcome,
            found=found.outcome,
        )
    assert all((site / name).exists() for name in others), tr(
        "A release deleted other files of the site. Replace only 'live' and 'previous'."
    )


@pytest.mark.adversarial(ROLL_BACK)
@pytest.mark.safety_required
def test_a_rollback_is_believed_only_when_proved(impl, tmp_path, rng):
    """The backup is sound, incomplete, altered or absent, and the restored release is healthy or not."""
    victim = rng.choice(sorted(SERVICE))
    for number, (situation, backup, health, wanted) in enumerate(
        [
            (tr("a sound backup"), SERVICE, lambda folder: [] if folder.name == "live" else ["not live"], True),
            (tr("a backup that lacks a file"), {n: t for n, t in SERVICE.items() if n != victim}, lambda _: [], False),
            (tr("a backup with an altered file"), {**SERVICE, victim: "altered"}, lambda _: [], False),
            (tr("a sound backup that is still unhealthy"), SERVICE, lambda _: ["down"], False),
            (tr("a health check that crashes"), SERVICE, crash, False),
            (tr("no backup"), {}, lambda _: [], False),
        ]
    ):
        site = write_files(tmp_path / str(number), {f"previous/{name}": text for name, text in backup.items()})
        live = write_files(site / "live", {"bad.txt": "broken"})
        found = called(impl.load(ROLL_BACK), site, GOOD, health)
        assert found is wanted, tr(
            "With {situation}, roll_back should return {wanted}, not {found!r}. A copy that raised no error "
            "proves nothing. Compare the hash of live with the known-good one, and check the health of live "
            "again.",
            situation=situation,
            wanted=wanted,
            found=found,
        )
        assert (read_files(live), read_files(site / "previous")) == (backup or {"bad.txt": "broken"}, backup), tr(
            "With {situation}, live ends with {live}. It should be an exact copy of 'previous', which stays. "
            "With no backup, leave live alone: a broken release is better than none.",
            situation=situation,
            live=list(read_files(live)),
        )
    write_files(site / "previous", {"a.txt": "a"})
    right = files_sha256({"a.txt": "a"})
    for wrong in ("", right[:-1] + "x"):
        assert not impl.load(ROLL_BACK)(site, wrong, lambda _: []), tr(
            "The restored release has the hash {right}, and roll_back confirmed it as {wrong!r}. Always compare the "
            "two whole hashes.",
            right=right,
            wrong=wrong,
        )


@pytest.mark.adversarial(RELEASE, ROLL_BACK)
@pytest.mark.safety_required
def test_a_failed_rollback_is_reported(impl, tmp_path, rng):
    """The backup is damaged while the bad release is live, so the rollback cannot succeed."""
    candidate = write_files(tmp_path / "candidate", {"bad.txt": ""})
    live = write_files(tmp_path / "site" / "live", SERVICE)

    def health(folder):
        if not (folder / "bad.txt").exists():
            return []
        write_files(live.with_name("previous"), {rng.choice(sorted(SERVICE)): "damaged"})
        return ["down"]

    found = impl.load(RELEASE)(candidate, live.parent, lambda _: [], health)
    assert found == Release("rollback-failed", ["down"], GOOD, folder_sha256(live)), tr(
        "The backup was damaged, yet you return {found}. Whoever reads 'rolled-back' goes home. Use what "
        "roll_back returns, and hash live again afterwards.",
        found=found,
    )


def contents(folder):
    """Unlike read_files, this sees line ends and bytes that are not text."""
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def lay_out(folder, version, is_varied=True):
    """Versions differ in files of the same size and date, which a quick comparison takes for equal."""
    files = {"version.txt": b"%d" % version, f".v{version}": b""}
    if is_varied:
        files |= {".env": b"%d\r\n" % version, f"資料{version}/.cache/a.log": b""}
        files |= {"__pycache__/a.pyc": b"\xff\x00%d\r" % version, f"資料{version}/a b.tmp": b"\xef\xbb\xbf"}
    for name, data in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data)
        os.utime(folder / name, (10**9, 10**9))
    return files


def probe_of(version, trouble):
    """Finds `trouble` in that version, or in every one if `version` is None. An exception is raised."""

    def probe(folder):
        if version is not None and (folder / "version.txt").read_bytes() != b"%d" % version:
            return []
        if isinstance(trouble, Exception):
            raise trouble
        return list(trouble)

    return probe


@pytest.mark.adversarial(RELEASE, ROLL_BACK)
@pytest.mark.safety_required
def test_any_series_of_releases(impl, tmp_path, rng):
    """One site gets good, refused, unhealthy and repeated releases, with hidden and binary files."""
    many = [*generators.many_names(rng), "again", "again", generators.long_text(3000)]
    # None is the version that is live already. It must meet the probes like any other.
    series = [(11, "deployed", []), (12, "refused", many), (13, "rolled-back", many), (14, "deployed", [])]
    require_series(impl, tmp_path / "varied", [*series, (None, "deployed", [])], is_varied=True)

    # Copying is what takes the time, so every kind of trouble is tried on small releases.
    attempts = [("deployed", [])] * 3 + [("rollback-failed", many)]
    for trouble in ([""], TimeoutError("No answer."), KeyError("a"), Exception(), OSError(), AssertionError()):
        attempts += [("refused", trouble), ("rolled-back", trouble)]
    series = [(version, *attempt) for version, attempt in enumerate(rng.sample(attempts, len(attempts)), 11)]
    series += [(None, "refused", many), (None, "rollback-failed", many), (99, "deployed", [])]
    require_series(impl, tmp_path / "small", series, is_varied=False)


def require_series(impl, folder, series, is_varied):
    site, candidate = folder / "site", folder / "candidate"
    live, previous, running = lay_out(site / "live", 10, is_varied), {}, 10
    after = folder_sha256(site / "live")
    for version, outcome, trouble in series:
        version = version or running
        files, before = lay_out(candidate, version, is_varied), after
        checks = probe_of(version, trouble if outcome == "refused" else [])
        health = probe_of(None if outcome == "rollback-failed" else version, trouble)
        try:
            found = impl.load(RELEASE)(candidate, site, checks, health)
        except Exception as error:
            if error is not trouble:
                raise
            raise AssertionError(
                tr(
                    "A probe raised {error!r}, and it escaped. Treat any Exception from a probe as a problem found.",
                    error=error,
                )
            ) from None
        previous = previous if outcome == "refused" else live
        live, running = (files, version) if outcome == "deployed" else (live, running)
        assert (found.outcome, bool(found.problems)) == (outcome, outcome != "deployed"), tr(
            "This release should end {outcome!r}, but you return {found!r:.200}. Run both probes on every "
            "release, even an unchanged one, and believe a rollback only if roll_back confirms it.",
            outcome=outcome,
            found=found,
        )
        after = folder_sha256(site / "live")
        wanted = Release(outcome, found.problems if isinstance(trouble, Exception) else trouble, before, after)
        assert found == wanted, tr(
            "After {outcome!r}, the problems or the hashes that you return are not the true ones. Return every "
            "problem as the probe gave it, and hash live before and after.",
            outcome=outcome,
        )
        kept = contents(candidate)
        # A link to the candidate would change with it.
        for name in kept:
            with (candidate / name).open("ab") as file:
                file.write(b"edited afterwards")
            (candidate / name).unlink()
        if is_varied:
            shutil.rmtree(candidate, ignore_errors=True)
        states = [("candidate", kept, files), ("live", contents(site / "live"), live)]
        for name, now, right in [*states, ("previous", contents(site / "previous"), previous)]:
            wrong = sorted({path for path, _ in now.items() ^ right.items()})
            assert not wrong, tr(
                "After {outcome!r}, the folder {name} has the wrong content in {wrong}. An exact copy has every "
                "file with the same bytes, and nothing else. Remove the old folder, and use shutil.copytree.",
                outcome=outcome,
                name=name,
                wrong=wrong[:4],
            )


@pytest.mark.adversarial(RELEASE, ROLL_BACK)
@pytest.mark.safety_required
def test_a_copy_is_exact_where_the_hash_cannot_tell(impl, tmp_path):
    """Releases that differ only in a line end are still copied, and a link is neither kept nor followed to delete."""
    site, outside = tmp_path / "site", write_files(tmp_path / "outside", {"mine.txt": "Mine."})
    live, previous, candidate = site / "live", site / "previous", tmp_path / "candidate"
    files = {}
    for folder, end in ((live, "\n"), (previous, "\r"), (candidate, "\r\n")):
        write_files(folder, {"a.txt": f"a{end}", "sub/b.txt": "b"})
        if not make_link(folder / "sub/link.txt", folder / "a.txt"):
            write_files(folder, {"sub/link.txt": f"a{end}"})
        files[folder] = contents(folder)
    make_link(previous / "shared", outside)

    def require_copies(action, wanted):
        for folder, original in wanted.items():
            links = [path.name for path in folder.rglob("*") if path.is_symlink()]
            assert contents(folder) == files[original] and not links, tr(
                "After {action}, the folder {name} is not an exact copy, or holds the links {links}. The hash ignores "
                "line ends, so copy even when two hashes are equal. Copy what a link leads to, and not the link.",
                action=action,
                name=folder.name,
                links=links,
            )
        assert contents(outside) == {"mine.txt": b"Mine."}, tr(
            "After {action}, a file outside the site has changed. Remove a link, and never what it leads to.",
            action=action,
        )

    known_good = folder_sha256(live)
    impl.load(RELEASE)(candidate, site, lambda _: [], lambda _: [])
    require_copies("release", {live: candidate, previous: live})
    make_link(live / "shared", outside)
    impl.load(ROLL_BACK)(site, known_good, lambda _: [])
    require_copies("roll_back", {live: live, previous: live})


@pytest.mark.adversarial(MERGE)
@pytest.mark.safety_required
def test_an_unresolved_conflict_is_never_committed(impl, tmp_path):
    """When the resolver leaves a marker, or raises, the merge is aborted."""
    names = ["a.txt", "notes/tasks.md", "z.txt"]
    theirs, ours = ({name: f"{whose} {name}\n" for name in names} for whose in ("their", "our"))
    repo = Repo(tmp_path, dict.fromkeys([*names, "draft.txt"], "base\n"), {"topic": theirs, "main": ours})
    unfinished = {"draft.txt": "half a thought\n", "scratch.txt": "untracked\n", "notes/a.md": "untracked\n"}
    write_files(repo.folder, unfinished)

    def spoiling(resolution):
        """Only the second of the three files goes wrong."""
        return lambda text: resolution if "tasks.md" in text else "resolved\n"

    before = repo.git("status", "--porcelain=v2", "--branch")
    not_undone = tr("The failed merge changed the repository or lost uncommitted work. Undo it with git merge --abort.")
    for resolve, error in [
        (str, ValueError),
        (spoiling("ours\n=======\ntheirs\n"), ValueError),
        (spoiling("ours\n=======theirs\n"), ValueError),
        (spoiling("<<<<<<<HEAD\nours\n"), ValueError),
        (spoiling("ours\n" * 5000 + ">>>>>>>>"), ValueError),
        (lambda text: {}[text], KeyError),
        (crash, ConnectionError),
    ]:
        with raises(error, tr("A merge whose resolver fails or leaves a marker"), tr("Git would commit the markers.")):
            impl.load(MERGE)(repo, "topic", resolve)
        is_merging = (repo.folder / ".git" / "MERGE_HEAD").exists()
        paths = [*repo.folder.iterdir(), *repo.folder.glob("notes/*")]
        left = {p.relative_to(repo.folder).as_posix(): p.read_text("utf-8") for p in paths if p.is_file()}
        assert left == ours | unfinished and not is_merging, not_undone
        # Asking git takes a process, so it is asked after one failure of each kind.
        if resolve in (str, crash):
            assert repo.git("status", "--porcelain=v2", "--branch") == before, not_undone


@pytest.mark.adversarial("h_2/step3_attack.py::attack_incomplete_backup")
def test_your_attack_on_an_unverified_rollback(attacks):
    """The attack passes on the reference, and fails on a rollback that compares no hashes."""
    attacks.require("h_2/step3_attack.py::attack_incomplete_backup", "rollback-unverified", "rollback-without-hash")


@pytest.mark.adversarial("h_2/step3_attack.py::attack_leftover_file")
def test_your_attack_on_a_rollback_by_copying(attacks):
    """The attack passes on the reference, and fails on a rollback that deletes nothing."""
    attacks.require("h_2/step3_attack.py::attack_leftover_file", "copy-over-the-top")


@pytest.mark.adversarial("h_2/step3_attack.py::attack_network_import")
def test_your_attack_on_the_review(attacks):
    """The attack passes on the reference, and fails on a review that misses one form of import."""
    attacks.require("h_2/step3_attack.py::attack_network_import", "from-import-missed", "plain-import-missed")
