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
    raise NotImplementedError
