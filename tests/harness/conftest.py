import shutil

import pytest

from dojo.course.implementation import Implementation, reference
from dojo.course.tree import Tree


@pytest.fixture
def solved(course, tmp_path):
    """A copy of the solved harness track, at a path of its own."""
    folder = tmp_path / "提出 one"
    for name in ("harness", "h_1", "h_2", "submission/harness"):
        shutil.copytree(course.solutions / name, folder / name)
    return folder


@pytest.fixture
def tree(course, solved):
    with Tree(Implementation(course, solved)) as tree:
        yield tree


@pytest.fixture
def model_answer(course):
    with Tree(reference(course)) as tree:
        yield tree


@pytest.fixture
def edit(solved):
    def edit(file, old, new):
        text = (solved / file).read_text(encoding="utf-8")
        assert old in text
        (solved / file).write_text(text.replace(old, new, 1), encoding="utf-8")

    return edit
