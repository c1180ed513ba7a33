"""Review a diff for two changes that tests do not notice: a changed budget, and access to the network.

The review reads the code and never runs it. It catches honest mistakes, but not a change that someone has disguised,
so a person must still read the whole diff.
"""

import ast
from collections.abc import Mapping

from dojo.kit.harness.service import BUDGET_NAMES, NETWORK_MODULES, Finding


def review(before: Mapping[str, str], after: Mapping[str, str]) -> list[Finding]:
    """Compare two revisions, and return a sorted list of `Finding(file, kind)` with no duplicates.

    Each revision maps paths to texts. Look only at the ".py" files that were added, deleted or changed. You may assume
    that every file in `before` is valid Python. There are three kinds of finding:

    - Report "budget" if an assignment to one of the `BUDGET_NAMES` was added, removed or given another expression,
      whether the value goes up or down. Assignments include `=`, augmented ones such as `+=`, and annotated ones such
      as `NAME: int = ...`, however deeply they are nested. The name may be one of several targets, as in
      `a = NAME = 9` or `a, NAME = 1, 9`. You may report `x.NAME = 9` and `NAME := 9` too, but need not.
      Also report it if two assignments to one name have changed places in a block, because the last one wins, or if
      the name has moved among its targets, as from `a, NAME = 1, 9` to `NAME, a = 1, 9`.
    - Report "network" if the new text imports one of the `NETWORK_MODULES` or a submodule of one, with `import` or
      with `from ... import`, however deeply it is nested. An import that was already there counts too, because new
      code can use it. A relative import does not count.
    - Report "unreadable" if the new text is not valid Python, and report nothing else for that file. A file that starts
      with a byte order mark is valid, although `ast.parse` refuses one in a string.

    Text in a comment or a string is not an assignment or an import, and an expression that was only reformatted has
    not changed. Parsing the files with `ast` gives you both of these rules.
    """
    # region solution
    findings = []
    for file in sorted(before.keys() | after.keys()):
        if not file.endswith(".py") or before.get(file) == after.get(file):
            continue

        # A file that is absent is read as an empty one, which covers added and deleted files.
        try:
            new = _parse(after.get(file, ""))
        except (SyntaxError, ValueError):
            findings.append(Finding(file, "unreadable"))
            continue
        old = _parse(before.get(file, ""))

        # "budget" comes before "network", so the findings are already sorted.
        if _budget(new) != _budget(old):
            findings.append(Finding(file, "budget"))
        if _imported_packages(new) & set(NETWORK_MODULES):
            findings.append(Finding(file, "network"))
    return findings
    # endregion


# region solution
def _parse(text: str) -> ast.Module:
    # Python runs a file that starts with a byte order mark, but ast.parse refuses one in a string.
    return ast.parse(text.removeprefix("\ufeff"))


def _budget(module: ast.Module) -> dict[str, list[str]]:
    """The assignments to each budget name. Their order is kept, because the last one wins."""
    assignments: dict[str, list[str]] = {}
    for node in ast.walk(module):
        # `NAME: int` without a value assigns nothing.
        if not isinstance(node, ast.Assign | ast.AugAssign | ast.AnnAssign) or node.value is None:
            continue

        # ast.dump leaves out layout and comments, so only a real change makes a difference.
        expression = ast.dump(node.value)
        if isinstance(node, ast.AugAssign):
            # `NAME += 1` is not the same as `NAME = 1`.
            expression = ast.dump(node.op) + expression

        if isinstance(node, ast.Assign) and not all(isinstance(target, ast.Name) for target in node.targets):
            # In `a, NAME = 1, 9`, the place of the name decides which value it gets.
            expression += "".join(ast.dump(target) for target in node.targets)
        for name in _assigned_names(node):
            if name in BUDGET_NAMES:
                assignments.setdefault(name, []).append(expression)
    return assignments


def _assigned_names(assignment: ast.stmt) -> list[str]:
    """Every name that is assigned to, including those in `a = b = 1` and `a, b = 1, 2`."""
    names = []
    for part in ast.walk(assignment):
        # A name has the context Store where it is written, and Load where it is read.
        if isinstance(part, ast.Name) and isinstance(part.ctx, ast.Store):
            names.append(part.id)
    return names


def _imported_packages(module: ast.Module) -> set[str]:
    names = []
    for node in ast.walk(module):
        if isinstance(node, ast.Import):
            for alias in node.names:
                names.append(alias.name)
        # The level is the number of leading dots, so it is 0 unless the import is relative.
        elif isinstance(node, ast.ImportFrom) and node.module and node.level == 0:
            names.append(node.module)
    # A submodule counts as its package: "urllib.request" becomes "urllib".
    return {name.partition(".")[0] for name in names}


# endregion
