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
    raise NotImplementedError
