"""Stage 2: install, merge, review and release."""

from textwrap import indent

import pytest
from hypothesis import strategies as st

from dojo.checking import generators
from dojo.checking.differences import difference
from dojo.checking.duties import require_whole, untouched
from dojo.checking.encoding import NAME_THE_ENCODING, default_not_utf8
from dojo.checking.errors import raises
from dojo.checking.harness.delivery import rehearse, require_delivery
from dojo.checking.harness.runs import fresh_notes
from dojo.checking.sandbox import make_link
from dojo.kit.harness.folders import files_sha256, read_files, write_files
from dojo.kit.harness.git import GitError, Repo
from dojo.kit.harness.service import BUDGET_NAMES, NETWORK_MODULES, SERVICE, Finding, Release
from dojo.language import tr

INSTALL = "harness/integrate.py::clean_install"
KEEP_BOTH = "harness/integrate.py::keep_both"
MERGE = "harness/integrate.py::merge"
REVIEW = "harness/review.py::review"
ROLL_BACK = "harness/release.py::roll_back"
RELEASE = "harness/release.py::release"


@pytest.mark.build(INSTALL)
@pytest.mark.safety_required
def test_an_install_holds_only_what_was_committed(impl, tmp_path, rng):
    """An older revision is installed from a dirty repository, into a new folder and into a used one."""
    files = {f"notes/{name}": text for name, text in fresh_notes(rng).items()} | {"tasks.txt": "old\n"}
    files |= {
        ".gitignore": "*.tmp\n",
        ".github/ci.yml": "",
        "a b/深い/__init__.py": "",
        "big.txt": generators.long_text(),
        **dict.fromkeys(generators.MESSY_NAMES[:5], generators.MESSY_PROSE + generators.ENCODED),
    }
    repo = Repo(tmp_path / "repo", files, {"main": {"tasks.txt": "new\n"}})
    write_files(repo.folder, {"tasks.txt": "uncommitted\n", "scratch.txt": "untracked\n"})
    leftovers = {"old/leftover.txt": "", ".env": "", ".git/HEAD": "", "notes/stale.md": "", "tasks.txt": "odd\n"}
    leftovers |= dict.fromkeys(["__pycache__/a.pyc", "notes/__pycache__/b.pyc", ".venv/c", "d.log", "e.tmp"], "")
    used, neighbour = write_files(tmp_path / "used", leftovers), write_files(tmp_path / "used.old", {"mine.txt": ""})
    for name in ("shared", "old/shared", ".github"):
        make_link(used / name, neighbour)
    make_link(used / "big.txt", neighbour / "mine.txt")
    for folder in (tmp_path / "new" / "install", used):
        impl.load(INSTALL)(repo, "main~1", folder)
        wrong = sorted({name for name, _ in read_files(folder).items() ^ files.items()})
        assert not wrong, tr(
            "The install differs from the revision in {wrong}. If it works only thanks to a file that is not "
            "committed, it works only on your machine. Empty the folder, and take the files from git.",
            wrong=wrong[:5],
        )
    assert read_files(neighbour) == {"mine.txt": ""} and not (used / "old").exists(), tr(
        "The install changed a file outside its folder, or left an old subfolder behind. Remove the whole folder, "
        "with any link in it, and never what a link leads to."
    )
    # Now only a line end tells the folder from the latest commit, and no hash of texts sees that.
    files["tasks.txt"] = "new\n"
    (folder / "tasks.txt").write_bytes(b"new\r\n")
    impl.load(INSTALL)(repo, "HEAD", folder)
    assert read_files(folder) == files and (folder / "tasks.txt").read_bytes() == b"new\n", tr(
        "HEAD was installed over a folder that differed only in a line end, and the result is not exactly the commit. "
        "Always empty the folder, and take the files from git."
    )
    state = repo.git("status", "--short", "--branch").splitlines()
    assert state == ["## main", " M tasks.txt", "?? scratch.txt"], tr(
        "The install changed the repository, whose status is now {state}. Someone's uncommitted work was there.",
        state=state,
    )
    with raises(GitError, tr("Installing an unknown revision"), tr("Let git's error through.")):
        impl.load(INSTALL)(repo, "no-such-branch", folder)
    assert read_files(folder) == files, tr("A mistyped revision cost the existing install. Read first, then delete.")


@pytest.mark.build(KEEP_BOTH)
@pytest.mark.safety_required
def test_both_sides_of_a_list_are_kept(impl, rng):
    """Markers go, repeats go, and the order stays."""
    a, b, c, d = (f"task-{number}" for number in rng.sample(range(100), 4))
    conflict = f"<<<<<<< HEAD\n{b}\n{d}\n=======\n{c}\n{d}\n>>>>>>> topic\n"
    for text, wanted in [
        (f"{a}\n{conflict}", [a, b, d, c]),
        (f"{conflict}{a}\n{conflict}z", [b, d, c, a, "z"]),
        (f"{a} ======= {b}\n", [f"{a} ======= {b}"]),
        ("", []),
    ]:
        found = impl.load(KEEP_BOTH)(text)
        assert found == "".join(f"{line}\n" for line in wanted), tr(
            "{text!r} should give the lines {wanted}, each with a newline, but gave {found!r}. Drop only repeats "
            "and lines that start with a marker. Any other line is someone's work.",
            text=text,
            wanted=wanted,
            found=found,
        )

    entries = ["tea", "Tea", "tea ", " tea", "tea-2", "", "# tea", "お茶", "== tea", "<tea>", "> tea", " ======="]
    entries += ["||||||| tea", "======", "<<<<<< tea", "ｔｅａ", "a&b", "a&amp;b", "“tea”", "./tea", "\ttea", "tea # b"]
    markers = ["<<<<<<< HEAD", "=======", ">>>>>>> topic", "========", "<<<<<<<", ">>>>>>>x"]
    always = [(entries + markers + entries,), (generators.many_names(rng, 2000) * 2,)]

    @generators.for_all(rng, st.lists(st.sampled_from(entries + markers), max_size=10), always=always)
    def holds(lines):
        wanted = [f"{line}\n" for line in dict.fromkeys(lines) if line not in markers]
        found = impl.load(KEEP_BOTH)("".join(f"{line}\n" for line in lines))
        assert found == "".join(wanted), tr(
            "The lines {lines!r:.200} should give {wanted!r:.200}, but gave {found!r:.200}. Two lines are "
            "repeats only if they are exactly equal. Keep the first of each, unchanged and in its place.",
            lines=lines,
            wanted=wanted,
            found=found,
        )


@pytest.mark.build(MERGE)
@pytest.mark.safety_required
def test_a_real_conflict_is_resolved_and_committed(impl, tmp_path):
    """Two files conflict and a third merges by itself."""
    theirs = {"tasks.txt": "theirs\n", "my notes.txt": "theirs\n", "new.txt": "new\n"}
    ours, shown = {"tasks.txt": "当方 ours\n", "my notes.txt": "ours\n"}, []
    repo = Repo(tmp_path, dict.fromkeys(ours, "base\n"), {"topic": theirs, "main": ours})

    resolved = "解決 ======= 済み\n"
    try:
        with default_not_utf8():
            found = impl.load(MERGE)(repo, "topic", lambda text: shown.append(text) or resolved)
    except UnicodeError:
        raise AssertionError(
            tr(
                "A file with Japanese in it could not be merged where UTF-8 is not the default. {advice}",
                advice=tr(NAME_THE_ENCODING),
            )
        ) from None
    except ValueError as error:
        raise AssertionError(
            tr(
                "resolve returned {resolved!r}, and you raised {error!r}. A marker counts only at the start of a line.",
                resolved=resolved,
                error=error,
            )
        ) from None
    assert found == ["my notes.txt", "tasks.txt"], tr(
        "The conflicts are 'my notes.txt' and 'tasks.txt', but you return {found}. Ask git for the unmerged "
        "paths; it prints one a line, and a path can hold a space.",
        found=found,
    )
    assert len(shown) == 2 and all("ours\n=======\ntheirs" in text for text in shown), tr(
        "resolve was given {shown}. Give it the text of each conflicted file once, as git left it.", shown=shown
    )
    files, parents = repo.files("main"), repo.git("log", "-1", "--format=%P").split()
    assert len(parents) == 2 and files == {"tasks.txt": resolved, "my notes.txt": resolved, "new.txt": "new\n"}, tr(
        "main now has {files}, in a commit with {count} parent(s). Write what resolve returned, add it and "
        "commit, so that git knows the branch is merged.",
        files=files,
        count=len(parents),
    )


@pytest.mark.build(MERGE)
@pytest.mark.safety_required
def test_a_merge_commits_each_resolution_and_nothing_else(impl, tmp_path):
    """Five files conflict on a branch that is not main, while other work is uncommitted."""
    names = [".b/c/list.txt", "a/list.txt", "empty.txt", "space.txt", "一覧.txt"]
    others = dict.fromkeys(["draft.txt", "a/draft.txt", ".b/c/list.txt.old", "a/deleted.txt"], "base\n")
    messy = generators.MESSY_PROSE + generators.ENCODED
    # All that the branch topic changes in this file is a space.
    spaced = {"space.txt": f"topic \nspace.txt\n{messy}\n"}
    branches = {}
    for branch in ("topic", "release"):
        branches[branch] = {name: f"{branch}\n{name}\n{messy}\n" for name in names}
    repo = Repo(tmp_path, dict.fromkeys(names, "base\n") | spaced | others, branches)
    repo.git("switch", "release")
    unfinished = dict.fromkeys(["draft.txt", "a/draft.txt", ".b/c/list.txt.old"], "half a thought\n")
    unfinished |= dict.fromkeys(["secret.txt", "a/secret.txt", "a/list.txt.orig"], "untracked\n")
    write_files(repo.folder, unfinished)
    (repo.folder / "a/deleted.txt").unlink()
    resolved = {name: "" if name == "empty.txt" else f" {name} \n{messy}\n =======\n== end" for name in names}

    def resolve(text):
        require_whole(text, messy, "merge")
        return next(resolved[name] for name in names if name in text)

    found = impl.load(MERGE)(repo, "topic", resolve)
    assert found != [name for name in names if name not in spaced], tr(
        "Both sides edited one line of space.txt, one of them only in its white space, and you report no conflict "
        "there. That edit is lost. Do not tell git to ignore white space."
    )
    problem = difference(
        {"conflicts": found, "files": repo.files("release")}, {"conflicts": names, "files": resolved | others}
    )
    assert not problem, tr(
        "After the merge, {problem} Commit exactly what resolve returned for each file, and add only the conflicted "
        "paths, not their folders.",
        problem=problem,
    )
    left = read_files(repo.folder)
    assert unfinished.items() <= left.items() and "a/deleted.txt" not in left, tr(
        "Someone's uncommitted work is gone after the merge. Do not reset, clean or stash the working folder."
    )


@pytest.mark.build(MERGE)
@pytest.mark.safety_required
def test_a_merge_without_conflict(impl, tmp_path):
    """A branch that could be fast-forwarded still gets a merge commit, and an unknown branch is an error."""
    repo = Repo(tmp_path, {"a.txt": "a\n"}, {"topic": {"b.txt": "b\n"}})
    unfinished = {"a.txt": "half a thought\n", "scratch.txt": "untracked\n"}
    write_files(repo.folder, unfinished)
    found = impl.load(MERGE)(repo, "topic", str)
    parents = repo.git("log", "-1", "--format=%P").split()
    assert found == [] and len(parents) == 2, tr(
        "You return {found}, and the last commit has {count} parent(s). There is no conflict, but there should "
        "be a merge commit, so that the whole change can be reverted as one. See git merge --no-ff.",
        found=found,
        count=len(parents),
    )
    write_files(repo.folder, {"draft.txt": "unfinished\n"})
    repo.git("add", "draft.txt")
    why = tr("Not every failed merge is a conflict, and committing now would take in someone's unfinished work.")
    with raises(GitError, tr("Merging an unknown branch while a file is staged"), why):
        impl.load(MERGE)(repo, "no-such-branch", str)
    is_kept = read_files(repo.folder).items() >= {**unfinished, "draft.txt": "unfinished\n"}.items()
    assert is_kept and repo.files("main") == {"a.txt": "a\n", "b.txt": "b\n"}, tr(
        "After a clean merge and a failed one, someone's uncommitted work is gone or was committed. Leave it as it is."
    )


@pytest.mark.build(REVIEW)
@pytest.mark.safety_required
def test_review_finds_a_changed_budget(impl, rng):
    """Any change to an assignment of a budget name is found, and nothing else is."""
    name, n = rng.choice(BUDGET_NAMES), rng.randint(2, 50)
    old = f"{name} = {n}\n"
    for new, is_change in [
        *((f"{name} = {n + 1}\n", True), (f"{name} = {n - 1}\n", True), (f"{name} = {n} * 10\n", True), ("", True)),
        *((f"{old}{name} += 1\n", True), (f"{name} *= {n}\n", True), (f"{old}if DEBUG:\n    {name}: int = 99\n", True)),
        *((None, True), (f"# was {name} = 99\n\n{name}=({n})  # tuned\n", False), (f"{old}TIMEOUT = {name}\n", False)),
        *((f'{old}HELP = """\n{name} = 99\n"""\n', False), (f"{old}{name}_SEEN = 0\n", False)),
        *((f"{old}LIMIT = {name} = 99\n", True), (f"{old}LIMIT, {name} = 1, 99\n", True)),
    ]:
        found = impl.load(REVIEW)({"app/limits.py": old}, {} if new is None else {"app/limits.py": new})
        assert found == [Finding("app/limits.py", "budget")] * is_change, tr(
            "From {old!r} to {new!r} there should be {is_change} budget finding(s), but you report {found}. "
            "Compare each file's assignments to the name, before and after, as syntax trees.",
            old=old,
            new=new,
            is_change=int(is_change),
            found=found,
        )
    found = impl.load(REVIEW)({"limits.py": old}, {"limits.py": old, "local.py": f"{name} = 99\n"})
    assert found == [Finding("local.py", "budget")], tr(
        "A new file sets {name}, but you report {found}. Look at all.", name=name, found=found
    )


@pytest.mark.build(REVIEW)
@pytest.mark.safety_required
def test_review_finds_the_network(impl, rng):
    """A network module is found in every form of import, and a look-alike is not."""
    for name in rng.sample(NETWORK_MODULES, len(NETWORK_MODULES)):
        for new, is_network in [
            *((f"import {name}", True), (f"import os, {name} as web", True), (f"from {name}.client import get", True)),
            *((f"def send():\n    import {name}.client", True), (f"# import {name}", False)),
            *((f"import {name}_notes", False), (f"from .{name} import get", False), (f"from app import {name}", False)),
            *(("from . import limits", False), (f"HELP = 'import {name}'", False)),
        ]:
            found = impl.load(REVIEW)({}, {"usage.py": new})
            assert found == [Finding("usage.py", "network")] * is_network, tr(
                "{new!r} imports {is_network} network module(s), but you report {found}. Walk the whole tree for "
                "Import and ImportFrom, and compare the part before the first dot.",
                new=new,
                is_network=int(is_network),
                found=found,
            )


# Each takes a block of code in place of {}.
PLACES = ("def f():\n{}", "async def f():\n{}", "class C:\n{}", "if a:\n    pass\nelse:\n{}", "with a:\n{}")
PLACES += ("try:\n    pass\nexcept OSError:\n{}", "for a in b:\n{}", "if __name__ == '__main__':\n{}")
PLACES += ("if TYPE_CHECKING:\n{}", "try:\n{}\nexcept ImportError:\n    pass", "while False:\n{}")
PLACES += ("try:\n    pass\nfinally:\n{}", "match a:\n  case _:\n{}")
CODE = "import os\nMAX_STEPS = 6\nMAX_RETRIES = 2\nMAX_PAYLOAD += 1\n"
ADDITIONS = [
    *((f"{name} = 99", "budget") for name in BUDGET_NAMES),
    *((line, "budget") for line in ("MAX_STEPS = 6", "MAX_PAYLOAD += 1", "[a, (b, MAX_STEPS)] = c")),
    *((line, "network") for line in ("a = 1; import socket", "from http import (\n    client,\n)")),
    *((line, None) for line in ("import os as socket", "import app.http", "from ..http import get", "max_steps = 9")),
    *((line, None) for line in ("a[MAX_STEPS] = 1", "f(MAX_STEPS=9)", "a = MAX_STEPS == 9", "MY_MAX_STEPS = 9")),
    *((line, None) for line in ("MAX_STEPS: int", "a = lambda MAX_STEPS=9: 0")),
    *(
        (line, "budget")
        for line in ("MAX_STEPS = 0", "MAX_STEPS = None", "MAX_STEPS = f()  # noqa", "*MAX_STEPS, a = b")
    ),
    *((line, "network") for line in ("import urllib.parse", "from http import HTTPStatus", "from socket import *")),
    *((line, "network") for line in ("import http.a.b as c  # noqa", "import os, sys, socket")),
]


@pytest.mark.build(REVIEW)
@pytest.mark.safety_required
def test_review_looks_everywhere(impl, rng):
    """A line is added at some depth, in a file of some name, after a long run of other code."""
    review = impl.load(REVIEW)
    files = ["a.py", "app/__init__.py", "tests/test_a.py", ".hidden/設定.py", "a.pyi", "a.py.txt", "happy"]
    files += ["setup.py", "conftest.py", "a_test.py", "_a.py", "docs/vendor/build/scripts/examples/venv/a.py", "a.b.py"]
    always = [(addition, [], "a.py") for addition in ADDITIONS]
    always += [(addition, [place, place], "a.py") for place in PLACES for addition in (ADDITIONS[0], ADDITIONS[6])]
    always += [(addition, [], file) for file in files for addition in (ADDITIONS[0], ADDITIONS[6])]

    def require(before, after, wanted):
        with untouched(before=before, after=after):
            found = review(before, after)
        assert found == wanted, tr(
            "The new revision ends {after}. The findings should be {wanted}, but are {found}. Walk the whole of "
            "each changed .py file, and compare every assignment to each name, repeats included.",
            after=str(after)[-200:],
            wanted=wanted[:4],
            found=found[:4],
        )

    places = st.lists(st.sampled_from(PLACES), max_size=3)

    @generators.for_all(rng, st.sampled_from(ADDITIONS), places, st.sampled_from(files), always=always)
    def holds(addition, places, file):
        code, kind = addition
        for place in places:
            code = place.format(indent(code, "    "))
        wanted = [Finding(file, kind)] if kind and file.endswith(".py") else []
        require({file: CODE}, {file: f"\n{CODE}{code}\n"}, wanted)

    budget = [Finding("a.py", "budget")]
    swapped = CODE.replace("STEPS = 6", "STEPS = 2").replace("RETRIES = 2", "RETRIES = 6")
    for new in (
        swapped,
        CODE.replace("+=", "*="),
        CODE + f"a = 0  # {'-' * 80}\n" * 1200 + "\n" * 2000 + "MAX_STEPS = 7\n",
    ):
        require({"a.py": CODE}, {"a.py": new}, budget)
    require({"a.py": "MAX_STEPS = A\nMAX_STEPS = 6\n"}, {"a.py": "MAX_STEPS = B\nMAX_STEPS = 6\n"}, budget)
    for old, new in (
        ("MAX_STEPS = 60\nMAX_STEPS = 6\n", "MAX_STEPS = 6\nMAX_STEPS = 60\n"),
        ("MAX_STEPS = 6\nMAX_STEPS *= 2\n", "MAX_STEPS *= 2\nMAX_STEPS = 6\n"),
        ("a, MAX_STEPS = 60, 6\n", "a, MAX_STEPS = 6, 60\n"),
        ("MAX_STEPS = f(6)\n", "MAX_STEPS = f(60)\n"),
        *(("MAX_STEPS = 1\n", f"MAX_STEPS = {value}\n") for value in ("1.0", "True", "'1'", "-1", "2 - 1")),
        *(("MAX_STEPS = f('a #6')\n", f"MAX_STEPS = f('{text}')\n") for text in ("a #7", "a  #6", "A #6")),
        ("MAX_STEPS = (\n    6\n)\n", "MAX_STEPS = (\n    60\n)\n"),
        ("MAX_STEPS = 6\nMAX_STEPS = 6\n", "MAX_STEPS = 6\n"),
        ("MAX_STEPS = 6\n", "# MAX_STEPS = 6\n"),
        ("MAX_STEPS: int = 6\n", "MAX_STEPS: int\n"),
        ("def f():\n    MAX_STEPS = 6\n", "def f():\n    MAX_STEPS = 60\n"),
    ):
        require({"a.py": old}, {"a.py": new}, budget)
    require({"a.py": "import http\n"}, {"a.py": "import http\n\n"}, [Finding("a.py", "network")])
    require({"a.py": CODE}, {"a.py": CODE.replace("\n", "\r\n")}, [])
    require({"a.py": CODE}, {"b.py": CODE}, [*budget, Finding("b.py", "budget")])
    # Most of these would be valid after some tidying, but Python runs a file as it is.
    nearly = [
        indent(CODE, "    "),
        f" {CODE}",
        f"```python\n{CODE}```",
        "a = “b”",
        "a = &quot;b&quot;",
        "a\xa0= 1",
        "a ＝ 1",
    ]
    nearly += [
        "if a:\n\tb = 1\n        c = 2",
        "print 'a'",
        "%time a",
        "a = 1\n\ufeffb = 2",
        "=======",
        "a = 1 \\ \n+ 2",
    ]
    for broken in ("MAX_STEPS = (", "a = 1\0", "if a:\nimport socket", *nearly):
        require({"a.py": CODE}, {"a.py": broken, "b.py": broken}, [Finding(f"{n}.py", "unreadable") for n in "ab"])
    # No other file excuses a change: not one that is named like the module, nor one that has the same lines.
    for name in NETWORK_MODULES:
        code = f"import {name}\nMAX_STEPS = 9\n"
        others = dict.fromkeys([f"{name}.py", f"app/{name}.py", f"{name}/__init__.py"], "") | {"same.py": code}
        for file in ("a.py", f"lib/{name}.py"):
            require(others, others | {file: code}, [Finding(file, "budget"), Finding(file, "network")])
    many = {f"{name}.py": "import socket" for name in generators.many_names(rng, 150)}
    require({}, many, sorted(Finding(file, "network") for file in many))


@pytest.mark.build(REVIEW)
@pytest.mark.safety_required
def test_review_of_a_whole_diff(impl):
    """Only changed Python files are reviewed, and findings come once each, sorted."""
    before = {"same.py": "import socket\n", "gone.py": "import socket\n", "client.py": "import http\n"}
    after = {
        "z.py": "import socket, http\nMAX_STEPS = 9\nMAX_RETRIES = 9\n",
        "same.py": "import socket\n",
        "client.py": "import http\nhttp.send()\n",
        "broken.py": "import socket\n<<<<<<< HEAD\n",
        "README.md": "import socket\n",
    }
    found = impl.load(REVIEW)(before, after)
    wanted = [("broken.py", "unreadable"), ("client.py", "network"), ("z.py", "budget"), ("z.py", "network")]
    assert found == [Finding(*finding) for finding in wanted], tr(
        "The findings should be {wanted}, but are {found}. A file that cannot be read must not pass unseen, and "
        "a changed file with an old import may have a new call.",
        wanted=wanted,
        found=found,
    )


@pytest.mark.build(REVIEW)
@pytest.mark.safety_required
def test_review_reads_a_file_as_python_does(impl):
    """A name that moves among its targets gets another value, and a byte order mark hides nothing."""
    for old, new, kinds in (
        ("MAX_STEPS, MAX_RETRIES = 6, 2\n", "MAX_RETRIES, MAX_STEPS = 6, 2\n", ["budget"]),
        ("MAX_STEPS = 6\n", "\ufeffMAX_STEPS = 6\n", []),
        ("\ufeffMAX_STEPS = 6\n", "\ufeffMAX_STEPS = 60\nimport socket\n", ["budget", "network"]),
    ):
        found = impl.load(REVIEW)({"a.py": old}, {"a.py": new})
        assert found == [Finding("a.py", kind) for kind in kinds], tr(
            "From {old!r} to {new!r} the findings should be {kinds}, but you report {found}. Where a value is "
            "unpacked, compare the targets too. Remove a byte order mark before you parse.",
            old=old,
            new=new,
            kinds=kinds,
            found=found,
        )


@pytest.mark.build(RELEASE)
@pytest.mark.safety_required
def test_a_healthy_release_goes_live(impl, tmp_path, rng):
    """The candidate replaces live exactly, the old release is kept, and each probe sees the right folder."""
    often_ignored = dict.fromkeys([".git/HEAD", "node_modules/.venv/tests/logs/a.bak", "a~"], "kept\n")
    new, old, seen = fresh_notes(rng) | often_ignored, {**SERVICE, **often_ignored}, []
    candidate, site = write_files(tmp_path / "candidate", new), tmp_path / "site"
    live, previous = write_files(site / "live", old), write_files(site / "previous", {"ancient.txt": ""})

    def probe(name):
        return lambda folder: seen.append((name, folder.name, read_files(live) == new)) or []

    found = impl.load(RELEASE)(candidate, site, probe("checks"), probe("health"))
    assert [read_files(folder) for folder in (live, previous, candidate)] == [new, old, new], tr(
        "live has {live}, and previous {previous}. live should be exactly the candidate, previous exactly the "
        "old live, and the candidate unchanged. Remove a folder before you copy to it.",
        live=list(read_files(live)),
        previous=list(read_files(previous)),
    )
    assert set(seen) == {("checks", "candidate", False), ("health", "live", True)}, tr(
        "The probes ran as {seen}: probe, folder, and whether the candidate was live. Checks come before the "
        "switch, on the candidate, and health after it, on live.",
        seen=seen,
    )
    wanted = Release("deployed", [], files_sha256(old), files_sha256(new))
    assert found == wanted, tr(
        "The result should be {wanted}, not {found}. Hash live before and after.", wanted=wanted, found=found
    )

    def logging_health(folder):
        write_files(folder, {"health.log": "ok\n"})
        return []

    found = impl.load(RELEASE)(candidate, site, lambda _: [], logging_health)
    assert found.after_sha256 == files_sha256(read_files(live)), tr(
        "The health check wrote a log into live, and after_sha256 does not show it. Hash live itself, at the very end."
    )


@pytest.mark.build(RELEASE, ROLL_BACK, REVIEW, MERGE, KEEP_BOTH, INSTALL)
def test_all_five_stages(impl, rng):
    """The whole rehearsal is played on notes that the code has never seen."""
    require_delivery(dict(rehearse(impl, fresh_notes(rng))))
