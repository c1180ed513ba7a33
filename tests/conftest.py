import os
import shutil
from pathlib import Path

import pytest

from dojo.course.catalog import Course
from dojo.course.implementation import reference
from dojo.course.tree import Tree
from dojo.language import use_language
from dojo.learner.workspace import create_workspace

from .authored_course import FILES, Folder
from .small_course import SmallCourse

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]


def pytest_configure(config):
    config.pluginmanager.import_plugin("pytester")


@pytest.fixture(autouse=True)
def clean_environment(monkeypatch, tmp_path_factory):
    """No test sees this machine's keys, language or caches."""
    for name in list(os.environ):
        if name.startswith(("ANTHROPIC_", "VOYAGE_", "DOJO_", "PYTEST_ADDOPTS", "PYTEST_XDIST")):
            monkeypatch.delenv(name)
    use_language("en")
    monkeypatch.setenv("ANTHROPIC_CONFIG_DIR", str(tmp_path_factory.getbasetemp() / "no-profiles"))
    monkeypatch.setenv("DOJO_CACHE_DIR", str(tmp_path_factory.mktemp("cache")))


@pytest.fixture(scope="session")
def course():
    """The real course, in this checkout."""
    return Course(Path(__file__).resolve().parents[1])


@pytest.fixture
def model_answer(course):
    """The reference, to load from."""
    with Tree(reference(course)) as tree:
        yield tree


@pytest.fixture
def workspace(course, pytester):
    """A fresh learner's workspace, as the current folder."""
    return create_workspace(course, pytester.path, "en")


@pytest.fixture(scope="session")
def public_data():
    """Public data sets, which are kept outside the project."""
    if "PUBLIC_DATA" not in os.environ:
        pytest.skip("Set PUBLIC_DATA to the folder of public data sets.")
    return Path(os.environ["PUBLIC_DATA"])


@pytest.fixture
def small(pytester, course):
    return SmallCourse(pytester.path, course)


@pytest.fixture
def author(tmp_path, course, monkeypatch):
    """The checkout of a small course, which stands in for the installed one."""
    folder = Folder(tmp_path / "course", monkeypatch)
    folder.lay_out(FILES, course)
    monkeypatch.setattr("dojo.course.catalog.bundled_course", lambda: folder.course)
    monkeypatch.setattr("dojo.cli.commands.workspace.bundled_course", lambda: folder.course)
    return folder


@pytest.fixture
def start(author, tmp_path, monkeypatch):
    def start(*options, name="work"):
        author.dojo("init", str(tmp_path / name), *options)
        return Folder(tmp_path / name, monkeypatch)

    return start


@pytest.fixture
def work(start):
    return start()


@pytest.fixture(scope="module")
def browser():
    playwright = pytest.importorskip("playwright.sync_api")
    path = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None)
    if path is None:
        pytest.skip("There is no Chromium on PATH.")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=path, args=QUIET)
