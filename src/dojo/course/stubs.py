"""Generating a learner's starting files from the reference.

Lines between `# region solution` and `# endregion` are the answer. Inside a function they give way to
`raise NotImplementedError`, and elsewhere to nothing, unless the region has `# starter: code` lines, which then
take its place. A document that has no `#` comments takes its starter from `solutions/<unit>/starters/`.
"""

import ast
import re
from collections.abc import Iterable, Iterator

from dojo.course.catalog import Course, Unit
from dojo.course.docstrings import translate_docstrings, translations
from dojo.course.memo import blank_memo
from dojo.course.syntax import definitions
from dojo.errors import DojoError
from dojo.files import read_text
from dojo.language import Language, edition_of, tr

REGION = re.compile(r"^( *)# region solution\n(.*?)^ *# endregion\n", re.DOTALL | re.MULTILINE)
_STARTER = re.compile(r"^( *)# starter: ?(.*\n)", re.MULTILINE)


def starter(course: Course, file: str, lang: Language = "en") -> str:
    """What `file` holds before the learner touches it."""
    owner = course.owner(file)
    if owner and not file.endswith(".py") and owner.memo and owner.memo.file == file:
        return blank_memo(owner.memo, owner.title, lang)
    path = course.solutions / file
    if owner and (written := edition_of(course.solutions / owner.id / "starters" / path.name, lang)).is_file():
        return read_text(written)
    reference = read_text(path)
    if reference.count("# region solution\n") != len(REGION.findall(reference)):
        raise DojoError(tr("{path} has a '# region solution' without its '# endregion'.", path=path))
    if not file.endswith(".py"):
        return _cut_regions(reference, functions=[])
    try:
        stub = _python_stub(reference)
    except SyntaxError as error:
        raise DojoError(
            tr("{path} gives no valid stub: {msg} (line {lineno}).", path=path, msg=error.msg, lineno=error.lineno)
        ) from None
    return translate_docstrings(stub, translations(course, file)) if lang == "ja" else stub


def starters(course: Course, units: Iterable[Unit], lang: Language = "en") -> Iterator[tuple[str, str]]:
    """The units' starting files, each with its path inside `exercises/`."""
    for unit in units:
        for file in unit.files:
            yield file, starter(course, file, lang)
    for marker in sorted(course.solutions.rglob("__init__.py")):
        yield marker.relative_to(course.solutions).as_posix(), ""


def drifted(course: Course, units: Iterable[Unit]) -> dict[str, str]:
    """The starting files that `exercises/` lacks or holds differently, with what they should hold."""
    return {
        file: text
        for file, text in starters(course, units)
        if not (course.exercises / file).exists() or read_text(course.exercises / file) != text
    }


def _python_stub(reference: str) -> str:
    nodes = (node for _, node in definitions(ast.parse(reference)) if not isinstance(node, ast.ClassDef))
    stub = _drop_unused_imports(_cut_regions(reference, list(nodes)))
    stub = re.sub(r"\n{3,}(?= |import |from )", "\n\n", stub)
    return re.sub(r"\n{4,}", "\n\n\n", stub).rstrip() + "\n"


def _cut_regions(text: str, functions: list[ast.stmt]) -> str:
    def replacement(region: re.Match[str]) -> str:
        if given := _STARTER.findall(region[2]):
            return "".join(indent + code if code.strip() else "\n" for indent, code in given)
        line = text.count("\n", 0, region.start()) + 1
        inside = any(f.lineno < line <= (f.end_lineno or 0) and f.col_offset < len(region[1]) for f in functions)
        return f"{region[1]}raise NotImplementedError\n" if inside else ""

    return REGION.sub(replacement, text)


def _drop_unused_imports(stub: str) -> str:
    """An import that only the answer used would give the answer away. One named in `backticks` stays."""
    lines = stub.split("\n")
    module = ast.parse(stub)
    imports = [node for node in module.body if isinstance(node, ast.Import | ast.ImportFrom)]
    words = {node.id for node in ast.walk(module) if isinstance(node, ast.Name)}
    words |= set(re.findall(r"\w+", " ".join(re.findall(r"`([^`]+)`", stub))))
    for node in reversed(imports):
        used = [a for a in node.names if (a.asname or a.name).split(".")[0] in words | {"annotations"}]
        if used != node.names:
            node.names = used
            lines[node.lineno - 1 : node.end_lineno] = [ast.unparse(node)] if used else []
    return "\n".join(lines)
