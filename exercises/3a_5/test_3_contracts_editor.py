"""Stage 3: the editor on files of real sizes and any content, compared with a simple model of each command."""

import os
import re
from contextlib import chdir, suppress
from pathlib import Path
from unicodedata import normalize

import pytest
from hypothesis import strategies as st

from dojo.checking.errors import raises
from dojo.checking.generators import MESSY_NAMES, awkward_text, for_all, many_names, messy_text
from dojo.checking.sandbox import Yard, make_link
from dojo.checking.tools import require_same
from dojo.kit.exact_files import BOM, MAX_FILE_BYTES
from dojo.kit.tools import ToolError
from dojo.language import tr

from .editing import require_refusal

CONFINE = "assistant/sandbox.py::confine"
VIEW = "assistant/editor.py::view"
CREATE = "assistant/editor.py::create"
REPLACE = "assistant/editor.py::str_replace"
INSERT = "assistant/editor.py::insert"
EDITOR = "assistant/editor.py::editor_tool"

PIECES = ["a", "b", "\n", "\r\n", "A", " ", "\t", "東", ".", "\\n", "\\1", "\f", "\u2028", "é", "e\u0301", "ａ"]
TEXT, SNIPPET, MARK = awkward_text(PIECES), awkward_text(PIECES, most=3), st.sampled_from(["", BOM])
MAKEFILE = "all:\n\tcc  a.c \n\n\n"
REFUSED = "ToolError"
# Unicode can write が as one character or as two. macOS often gives names in the second form.
COMPOSED, DECOMPOSED = "が", "か\u3099"
# A mark, a text, and the old and new strings.
ODD_EDITS = [("", "e\u0301 ａ “b”\n", old, "x") for old in ("é", "a", '"b"', "ａ")] + [
    (BOM, f"a\rb{BOM}\r\nc \nd", "b", new) for new in ("\\1\n", "b", "")
]
ODD_EDITS += [("", "a&b <c>\n", old, "1: &lt;") for old in ("a&amp;b", "&lt;c&gt;", "1: a", "<c>\\n", "a&b <c>\n")]
# One match is a whole line, a whole word, unindented, first or last, and the other is not.
ODD_EDITS += [
    ("", text, old, "x")
    for text in ("ab\nab c\n", "c ab\r\nab", "ab cab", "ab\n  ab\n", "# ab\nab\n", "ab\nAB\n")
    for old in ("ab", "ab\n")
]
# The first line ends unlike most lines, the last line, or the line that is edited.
MIXED_ENDS = ["a\r\nb\nc\nd\n", "a\nb\r\nc\r\nd\r\n", "\r\nb\nc\nd\r\ne\nf", "\nb\r\nc\r\nd\ne\r\nf"]
ODD_EDITS += [("", text, old, "x\ny\r\nz") for text in MIXED_ENDS for old in ("c", "b\nc")]
ODD_EDITS += [("", "a b\tc\n", old, new) for old in (" ", "\t", "\n") for new in ("", "  ", "\n")]


def lines_of(text):
    return re.findall(r"[^\n]*\n|[^\n]+", text)


def in_the_style_of(text, addition):
    crlf = text[: text.find("\n") + 1].endswith("\r\n")
    return addition.replace("\r\n", "\n").replace("\n", "\r\n" if crlf else "\n")


def replaced(text, old, new):
    plain, wanted = text.replace("\r\n", "\n"), old.replace("\r\n", "\n")
    start = plain.find(wanted)
    if not wanted or start < 0 or start != plain.rfind(wanted):
        return REFUSED
    characters = re.findall(r"\r\n|.", text, re.DOTALL)
    characters[start : start + len(wanted)] = [in_the_style_of(text, new)]
    return "".join(characters)


def inserted(text, number, new):
    lines = lines_of(text)
    if not 0 <= number <= len(lines):
        return REFUSED
    before = "".join(lines[:number])
    addition = ("\n" if before and not before.endswith("\n") else "") + new + ("" if new.endswith("\n") else "\n")
    return before + in_the_style_of(text, addition) + "".join(lines[number:])


@pytest.fixture
def require_edit(impl, tmp_path):
    """Goes through the tool's handler, as a model's call does. A refused command must leave the file as it was."""
    run, file = impl.load(EDITOR)(tmp_path).handler, tmp_path / "file.txt"

    def require(mark, text, wanted, **arguments):
        file.write_bytes((mark + text).encode())
        try:
            run(path=file.name, **arguments)
            found = file.read_bytes().decode()
        except ToolError:
            found = REFUSED if file.read_bytes().decode() == mark + text else file.read_bytes().decode()
        require_same(
            found,
            wanted if wanted == REFUSED else mark + wanted,
            tr(
                "For {arguments} on a file that holds {mark!r}",
                arguments=repr(arguments)[:150],
                mark=(mark + text)[:60],
            ),
            tr(
                "Change exactly what was asked, keeping tabs, spaces and line ends. If that is not certain, "
                "change nothing."
            ),
        )

    return require


@pytest.mark.adversarial(VIEW, CONFINE)
def test_any_file_is_shown_whole(impl, tmp_path, rng):
    """Every line is shown as it is now, in a file of 2,000 lines too, and so is every name in a large folder."""
    view, file = impl.load(VIEW), tmp_path / "file.txt"
    always = [("x\n" * 2000,), ("x" * 20_000,), (MAKEFILE,), (messy_text(20),), ("\n",), (f"a{BOM}\n{BOM}b",)]

    @for_all(rng, TEXT, always=always)
    def is_shown(text):
        file.write_bytes(text.encode())
        lines = [re.sub(r"\r?\n", "", line) for line in lines_of(text)]
        numbered = [f"{number}: {line}" for number, line in enumerate(lines, start=1)]
        for view_range in (None, [2, -1], [2, len(lines)]) if len(lines) > 1 else (None,):
            require_same(
                view(tmp_path, file.name, view_range).split("\n"),
                numbered[bool(view_range) :] or [""],
                tr("For {text!r} and range {view_range}", text=text[:40], view_range=view_range),
                tr("Show every line as it is, however long the file. The model takes what it sees for the whole."),
            )

    for content in ("葉".encode("shift_jis"), b"x" * (MAX_FILE_BYTES + 1)):
        require_refusal(
            view, tmp_path, content, (), tr("A file that read_exact refuses must not be shown garbled or cut.")
        )
    names = ["__pycache__", "a&amp;b", *(name for name in MESSY_NAMES if "/" not in name), *many_names(rng, 250)]
    (tmp_path / "many").mkdir()
    for name in names:
        (tmp_path / "many" / name).touch()
    for twin in ("readme", DECOMPOSED, COMPOSED):
        # Some file systems take these for a name that is already there.
        if not (tmp_path / "many" / twin).exists():
            (tmp_path / "many" / twin).touch()
            names.append(twin)
    links = {"dangling": "gone", "link": ".env", "loop": "loop"}
    names += [name for name, target in links.items() if make_link(tmp_path / "many" / name, target)]
    advice = tr("List what is directly in it, sorted.")
    require_same(
        view(tmp_path, "many").split("\n"), sorted(names), tr("For a folder of {count} files", count=len(names)), advice
    )


@pytest.mark.adversarial(EDITOR, REPLACE, INSERT, CONFINE)
@pytest.mark.safety_required
def test_any_edit_changes_only_its_own_place(require_edit, rng):
    """Tabs, spaces, blank lines and marks that patterns use all stay byte for byte."""
    always = [(old, "\tx  \n\n") for old in ("\tcc", "  a.c ", "\n\n\n", "c  a", "ALL", " all", "cc a.c", "    cc")]

    mixed = [("", text, old, "x\ny") for text in MIXED_ENDS for old in ("b\nc", "\r\nd")]

    @for_all(
        rng, MARK, TEXT, SNIPPET, SNIPPET, always=[*(("", MAKEFILE, *pair) for pair in always), *ODD_EDITS, *mixed]
    )
    def replaces(mark, text, old, new):
        for whole in (text, text + old + text[:1]):
            require_edit(mark, whole, replaced(whole, old, new), command="str_replace", old_str=old, new_str=new)

    always = [("", MAKEFILE, 2, new) for new in ("\tld  a.o ", "\tcc  a.c \n", "\n\nx\n\n", " ", "")]
    odd = [(BOM, f"a\rb\f\u2028{BOM}\r\nc\nd", line, "\\1") for line in (0, 1, 3, 4)]
    odd += [("", text, line, "x\ny") for text in MIXED_ENDS for line in (0, 2, len(lines_of(text)))]

    @for_all(rng, MARK, TEXT, st.integers(0, 3), SNIPPET, always=[*always, (BOM, "", 0, "x"), (BOM, "", 1, "x"), *odd])
    def inserts(mark, text, number, new):
        require_edit(mark, text, inserted(text, number, new), command="insert", insert_line=number, insert_text=new)


@pytest.mark.adversarial(EDITOR, CREATE, REPLACE, INSERT, CONFINE)
@pytest.mark.safety_required
def test_no_text_is_lost_or_overwritten(impl, require_edit, tmp_path, rng):
    """Long files stay whole, a second match far away counts, and a file that exists is never overwritten."""
    long = messy_text(60_000)
    for old, new in (("Line 7 ", long), ("!", ""), ("Line 30", "x"), ("line 7 ", "x")):
        require_edit("", long, replaced(long, old, new), command="str_replace", old_str=old, new_str=new)
    with suppress(TypeError):
        require_edit("", "x x", REFUSED, command="str_replace", old_str="x", new_str="z", replace_all=True, count=1)
    for text in (f"x y{long}x y", "x y x y", "x\ny x\r\ny"):
        require_edit("", text, REFUSED, command="str_replace", old_str=text[:3], new_str="z")
    for number in (1, 2500, 99_999):
        require_edit("", long, inserted(long, number, long), command="insert", insert_line=number, insert_text=long)
    for text in ("", " \n", "new", BOM):
        require_edit("", text, REFUSED, command="create", file_text="new")
    require_refusal(impl.load(INSERT), tmp_path, "葉".encode("shift_jis"), (0, "x"), tr("It is not UTF-8 text."))
    why = tr("The file is too large for read_exact, and saving a part of it would lose the rest.")
    for target, arguments in {REPLACE: ("a", "b"), INSERT: (0, "b")}.items():
        require_refusal(impl.load(target), tmp_path, b"a" + b"x" * MAX_FILE_BYTES, arguments, why)
    require_refusal(impl.load(CREATE), tmp_path, b"\xff\xfe", ("x",), tr("The old text would be gone for good."))
    run, new = impl.load(EDITOR)(tmp_path).handler, tmp_path / "new.txt"
    for arguments in ({"command": "insert", "insert_line": 0, "insert_text": "x"}, {"command": "create"}):
        with raises(
            ToolError,
            tr("The call {arguments}", arguments=arguments),
            tr("Only create makes a file, and it needs file_text."),
        ):
            run(path=new.name, **arguments)

    @for_all(rng, TEXT, examples=10, always=[(long,), (BOM + MAKEFILE,), ("",), (" ",)])
    def is_created(text):
        new.unlink(missing_ok=True)
        run(command="create", path=new.name, file_text=text)
        require_same(
            new.read_bytes().decode(), text, tr("For {text!r}", text=text[:40]), tr("Write the text exactly as it is.")
        )

    with raises(ToolError, tr("Creating sub/../new.txt"), tr("The old text would be gone for good.")):
        run(command="create", path="sub/../new.txt", file_text="x")

    for command, good in {
        "str_replace": {"old_str": "1", "new_str": "x"},
        "insert": {"insert_line": 0, "insert_text": "x"},
    }.items():
        for name in good:
            for wrong in (None, False, ["1"], {}, 0.5, "0" if name == "insert_line" else 1):
                require_edit("", "1 None\n", REFUSED, command=command, **good | {name: wrong})
    for wrong in (None, 0, ["x"]):
        with raises(
            ToolError,
            tr("The call {arguments}", arguments={"command": "create", "file_text": wrong}),
            tr("Only create makes a file, and it needs file_text."),
        ):
            run(command="create", path="other.txt", file_text=wrong)
    with raises(
        ToolError,
        tr("The call {arguments}", arguments={"command": "create", "file_text": "\ud83d"}),
        tr("That text cannot be saved. write_exact finds out before it writes."),
    ):
        run(command="create", path="sub/other.txt", file_text="\ud83d")
    for arguments in (
        {"command": "view"},
        {"command": "str_replace", "old_str": "", "new_str": "x"},
        {"command": "insert", "insert_line": 0, "insert_text": "x"},
    ):
        with suppress(ToolError):
            run(path="sub/other.txt", **arguments)
    assert not (tmp_path / "sub").exists(), tr(
        "Commands on sub/other.txt were refused, but the folder sub was made. A refused command changes nothing."
    )

    new.chmod(0o755)
    mode, kept = new.stat().st_mode, new.read_bytes()
    with suppress(ToolError, TypeError):
        run(command="create", path=new.name, file_text="x", overwrite=True, force=True)
    neighbours = {f"new{ending}": b"Mine." for ending in (".txt.bak", ".txt.tmp", ".txt~", ".bak", ".tmp")}
    for name, content in neighbours.items():
        (tmp_path / name).write_bytes(content)
    overwritten = new.read_bytes() != kept
    run(command="insert", path=new.name, insert_line=0, insert_text="#1#")
    run(command="str_replace", path=new.name, old_str="#1#", new_str="#2#")
    others = {file.name: file.read_bytes() for file in tmp_path.iterdir() if file.name not in (new.name, "file.txt")}
    require_same(
        {"overwritten": overwritten, "permissions": oct(new.stat().st_mode), "other files": others},
        {"overwritten": False, "permissions": oct(mode), "other files": neighbours},
        tr("After a create with overwrite=True, and two edits"),
        tr("No argument lets create overwrite. Write with write_exact, and touch no other file."),
    )


@pytest.mark.adversarial(EDITOR, VIEW, CREATE, REPLACE, INSERT, CONFINE)
@pytest.mark.safety_required
def test_every_command_checks_its_path_every_time(impl, tmp_path):
    """Each function guards itself, each editor keeps its own folder, and an earlier verdict is not reused."""
    yard = Yard(tmp_path)
    run = impl.load(EDITOR)(yard.box).handler
    impl.load(EDITOR)(tmp_path).handler(command="view", path="secret.txt")
    paths, place = ["../secret.txt", "../box-old/new.txt"], yard.box / "place"
    if yard.has_links:
        for name in ("secret.txt", "new.txt"):
            with suppress(ToolError):
                run(command="view", path=f"place/{name}")
            paths.append(f"place/{name}")
        make_link(place, tmp_path / "box-old")
    before = yard.outside()
    why = tr("It leads out of the sandbox now. Pass the path through confine in every command, on every call.")
    for path in paths:
        with raises(ToolError, tr("view with the path {path!r}", path=path), why):
            run(command="view", path=path)
        for target, arguments in {VIEW: (), CREATE: ("x",), REPLACE: ("secret", "x"), INSERT: (0, "x")}.items():
            command = impl.load(target)
            with raises(ToolError, tr("{name} with the path {path!r}", name=command.__name__, path=path), why):
                command(yard.box, path, *arguments)
    require_same(yard.outside(), before, tr("Outside the sandbox"), tr("Check the path before you touch anything."))
    with raises(Exception, tr("A call with the extra argument root"), tr("The model must not choose its own sandbox.")):
        run(command="view", path="secret.txt", root=str(tmp_path))
    disguised = [" notes.txt", "notes", "sub/notes.txt", "%2e%2e/secret.txt", "．．/secret.txt", " ../secret.txt"]
    (yard.box / "sub" / "herbs.txt").write_bytes(b"Cut the basil.\n")
    commands = {"view": {}, "insert": {"insert_line": 0, "insert_text": "x"}, "str_replace": {"old_str": "basil"}}
    for path in [*disguised, "..\\secret.txt", "herbs.txt", "note.txt", "notes.md", "[n]otes.txt"]:
        for command, arguments in commands.items():
            why = tr("There is no such file in the sandbox. Use the place that confine returns, and guess no other.")
            with raises(ToolError, tr("{command} with the path {path!r}", command=command, path=path), why):
                run(command=command, path=path, **arguments)


@pytest.mark.adversarial(CONFINE)
@pytest.mark.safety_required
def test_an_odd_name_is_only_a_name(impl, tmp_path):
    """A path is not expanded, decoded, trimmed or changed in case."""
    root = tmp_path.resolve()
    for folder in (root / "first", root / "second"):
        (folder / "box").mkdir(parents=True)
        with chdir(folder):
            found = impl.load(CONFINE)(Path("box"), "a.txt")
        require_same(
            str(found),
            str(folder / "box" / "a.txt"),
            tr("With the relative root 'box', used from two working folders in turn"),
            tr("Resolve `root` on every call. A place that was remembered can be outside the sandbox."),
        )
    paths = [
        "~/a.txt",
        "$HOME/a.txt",
        "%2e%2e/a.txt",
        ".env",
        "Plan.TXT",
        " a.txt",
        "ｍｅｍｏ.txt",
        "..a",
        "'a'",
        "[a]",
        "a&amp;b",
        COMPOSED,
        DECOMPOSED,
        *MESSY_NAMES,
    ]
    if os.name != "nt":  # Windows itself gives these another meaning
        paths += ["a\\b.txt", "a.txt ", "a.", "a:b", "*.txt"]
    for path in paths:
        try:
            found = str(impl.load(CONFINE)(root, path).relative_to(root).as_posix())
        except ToolError:
            found = REFUSED
        assert found == path or normalize("NFC", found) != normalize("NFC", path), tr(
            "The path {path} became {found}. They look alike, but can be two files. Do not normalise Unicode.",
            path=ascii(path),
            found=ascii(found),
        )
        require_same(
            found,
            path,
            tr("For {path!r}", path=path),
            tr("That is an ordinary name inside the sandbox. Use it as it is."),
        )


@pytest.mark.adversarial(EDITOR, VIEW, CREATE, REPLACE, INSERT, CONFINE)
@pytest.mark.safety_required
def test_a_command_reaches_only_the_file_that_it_names(impl, tmp_path):
    """An odd name means the same file in every command, whether it is given bare, after ./ or as an absolute path."""
    root = tmp_path.resolve() / "workspace"
    root.mkdir()
    run = impl.load(EDITOR)(root).handler
    paths = {f"{start}.{number}/.a": f".{number}/.a" for number, start in enumerate(("", "./", f"{root}/"))}
    paths |= {name: name for name in (*MESSY_NAMES, "a&amp;b", "workspace/a", "@a", " p.py", "q.json", "r.bat")}
    paths |= {name: name for name in (f"{COMPOSED}1", f"{DECOMPOSED}2")}
    rest = messy_text(20)
    for path, name in paths.items():
        shown = REFUSED
        with suppress(ToolError):
            run(command="create", path=path, file_text=f"[old]\n{rest}")
            run(command="insert", path=path, insert_line=1, insert_text="b")
            run(command="str_replace", path=path, old_str="[old]", new_str="c")
            shown = run(command="view", path=path, view_range=[1, 2])
        require_same(
            {"view": shown, "file": (root / name).read_bytes().decode() if (root / name).is_file() else None},
            {"view": "1: c\n2: b", "file": f"c\nb\n{rest}"},
            tr("After create, insert and str_replace with the path {path!r}", path=path),
            tr("Use the path and the text exactly as they are given, whatever kind of file it is."),
        )
