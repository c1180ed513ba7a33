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
      `a = NAME = 9` or `a, NAME = 1, 9`.
    - Report "network" if the new text imports one of the `NETWORK_MODULES` or a submodule of one, with `import` or
      with `from ... import`, however deeply it is nested. An import that was already there counts too, because new
      code can use it. A relative import does not count.
    - Report "unreadable" if the new text is not valid Python, and report nothing else for that file.

    Text in a comment or a string is not an assignment or an import, and an expression that was only reformatted has
    not changed. Parsing the files with `ast` gives you both of these rules.
    """
    found = set()
    for f in {p for p, _ in before.items() ^ after.items() if p.endswith(".py")}:
        try:
            tree = ast.parse(after.get(f, "").removeprefix("\ufeff"))
        except (SyntaxError, ValueError):
            found.add((f, "unreadable"))
            continue
        if _budgets(tree) != _budgets(ast.parse(before.get(f, "").removeprefix("\ufeff"))):
            found.add((f, "budget"))
        for n in ast.walk(tree):
            if isinstance(n, ast.Import) or isinstance(n, ast.ImportFrom) and not n.level:
                pre = f"{n.module}." if isinstance(n, ast.ImportFrom) else ""
                if any(f"{pre}{a.name}.".startswith(m + ".") for a in n.names for m in NETWORK_MODULES):
                    found.add((f, "network"))
    return [Finding(*x) for x in sorted(found)]


def _budgets(tree):
    out = []
    for n in ast.walk(tree):
        if isinstance(n, (ast.Assign, ast.AugAssign, ast.AnnAssign, ast.NamedExpr)) and n.value:
            for t in getattr(n, "targets", None) or [n.target]:
                for x in ast.walk(t):
                    name = getattr(x, "id", None) or getattr(x, "attr", None)
                    if name in BUDGET_NAMES and isinstance(x.ctx, ast.Store):
                        out.append((name, ast.unparse(t), type(getattr(n, "op", None)).__name__, ast.dump(n.value)))
    return sorted(out, key=lambda entry: entry[0])
