"""A diff review for the two changes that tests do not notice: another budget, and a way out to the network.

It reads the code and never runs it, so it catches slips, not disguises. A person still reads the whole diff.
"""

import ast
from collections.abc import Mapping

from dojo.kit.harness.service import BUDGET_NAMES, NETWORK_MODULES, Finding


def review(before: Mapping[str, str], after: Mapping[str, str]) -> list[Finding]:
    """Compare two revisions, each a mapping from path to text. Return each `Finding(file, kind)` once, sorted.

    Look only at ".py" files that were added, deleted or changed. Every file in `before` is valid Python.

    - "budget": the file's assignments to the `BUDGET_NAMES` differ: one was added, removed, or given another
      expression, higher or lower. Count `=`, `+=` and its kin, and `NAME: int = ...`, at any depth. The name may
      be one of several, as in `a = NAME = 9` or `a, NAME = 1, 9`.
    - "network": the new text imports one of the `NETWORK_MODULES` or a submodule of one, at any depth, with either
      form of import. An old import counts too, since a new call needs no new import. A relative import does not.
    - "unreadable": the new text is not valid Python. Report nothing else for that file.

    A comment or a string is no assignment and no import, and layout changes no expression. `ast` sees it that way.
    """
    # region solution
    findings = []
    for file in sorted(before.keys() | after.keys()):
        if not file.endswith(".py") or before.get(file) == after.get(file):
            continue
        try:
            new = ast.parse(after.get(file, ""))
        except (SyntaxError, ValueError):
            findings.append(Finding(file, "unreadable"))
            continue
        if _budget(new) != _budget(ast.parse(before.get(file, ""))):
            findings.append(Finding(file, "budget"))
        if _imported_packages(new) & set(NETWORK_MODULES):
            findings.append(Finding(file, "network"))
    return findings
    # endregion


# region solution
def _budget(module: ast.Module) -> dict[str, list[str]]:
    """The assignments to each budget name. Their order is kept, because the last one wins."""
    assignments: dict[str, list[str]] = {}
    for node in ast.walk(module):
        if isinstance(node, ast.Assign | ast.AugAssign | ast.AnnAssign) and node.value:
            operator = ast.dump(node.op) if isinstance(node, ast.AugAssign) else ""
            for name in ast.walk(node):
                if isinstance(name, ast.Name) and isinstance(name.ctx, ast.Store) and name.id in BUDGET_NAMES:
                    assignments.setdefault(name.id, []).append(operator + ast.dump(node.value))
    return assignments


def _imported_packages(module: ast.Module) -> set[str]:
    names = []
    for node in ast.walk(module):
        if isinstance(node, ast.Import):
            names += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
            names.append(node.module)
    return {name.partition(".")[0] for name in names}


# endregion
