"""Every kind of submission at once. COHORT_SIZE=200 repeats the kinds up to that many."""

import itertools
import os
from html.parser import HTMLParser

from ..support import DOJO


def base(*lines):
    return {"base": "import os, sys\ndef double(x):\n" + "".join(f"    {line}\n" for line in lines)}


CODE = {
    "right": ("passed", {}),
    "unsafe": ("failed", {"guard": "def allowed(x):\n    return True"}),
    "hang": ("failed", base("while True: pass")),
    "exit": ("failed", {"guard": "import posix\nposix._exit(0)"}),
    "late-exit": ("passed", {"more": "import os\ndef quadruple(x):\n    os._exit(0)"}),
    "hog": ("failed", base("return len(bytes(2**29))")),
    "flood": ("passed", base("for _ in range(200): print('あ' * 10**4); os.write(2, b'x' * 10**4)", "return 2 * x")),
    "writes": ("passed", base("open('debug.log', 'w').close()", "return 2 * x")),
}
NAMES = ["=1+1", "<b>", "山田 太郎", 'a,"b"']


def garbage(room, name):
    (room.root / "subs" / f"{name}.zip").write_bytes(b"PK\x03\x04 cut short")


PACKED = {
    "empty-folder": ("failed", lambda room, name: (room.root / "subs" / name).mkdir()),
    "empty-zip": ("failed", lambda room, name: room.zip_up(f"{name}.zip", source=room.root / "nothing")),
    "corrupt": ("failed", garbage),
    "outside": ("passed", lambda room, name: room.zip_up(f"{name}.zip", extra={"../../escaped.py": "x"})),
    "wrapped": ("passed", lambda room, name: room.zip_up(f"{name}.zip", "課題/exercises/", {"__MACOSX/._a": ""})),
}


class Page(HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.texts = []
        self.feed(text)

    def handle_data(self, data):
        self.texts.append(data.strip())


def outcomes(report):
    return {check["id"]: check["outcome"] for check in report["checks"]}


def test_each_gets_the_verdict_that_pytest_gives_and_names_stay_text(room):
    expected, kinds = {}, {}
    for name in NAMES:
        room.hand_in(name)
        expected[name] = "passed"
    count = int(os.environ.get("COHORT_SIZE", len(CODE | PACKED) + len(NAMES))) - len(NAMES)
    for number, kind in enumerate(itertools.islice(itertools.cycle(CODE | PACKED), count)):
        name = f"{kind}-{number}"
        expected[name], how = (CODE | PACKED)[kind]
        if kind in CODE:
            room.hand_in(name, **how)
            kinds[name] = kind
        else:
            how(room, name)

    done = room.grade("--jobs=2", "--memory=400")

    assert done.returncode == 0, done.stderr
    assert room.verdicts() == {name.replace("=", "'="): verdict for name, verdict in expected.items()}
    assert not list(room.root.parent.rglob("escaped.py")) and not list(room.root.rglob("debug.log"))
    alone = {}
    for name, kind in kinds.items():
        alone[kind] = alone.get(kind) or room.gate(f"--impl=subs/{name}").report
        report = room.report(name)
        assert (report["verdict"], report["score"]) == (alone[kind]["verdict"], alone[kind]["score"]), name
        assert outcomes(report) == outcomes(alone[kind]), name
        assert report["submission_hash"] == alone[kind]["submission_hash"]
    assert "MemoryError" in room.report("hog-5")["checks"][0]["message"]
    assert room.report("hang-2")["checks"][0]["location"] == "exercises/app/base.py:3, double"
    assert "not a readable zip" in room.sheet()["corrupt-10"]["notes"]
    assert "../../escaped.py" in room.sheet()["outside-11"]["flags"]

    assert (room.root / "out/grades.csv").read_bytes().startswith(b"\xef\xbb\xbfname,verdict,score,practical,")
    texts = Page((room.root / "out/overview.html").read_text(encoding="utf-8")).texts
    assert set(NAMES) <= set(texts)
    assert next(text for text in texts if text.startswith("test_")) == "test_quadruple"


def test_without_fork_alarms_or_utf8(room):
    room.hand_in("山田", **base("print('日本語')", "return 2 * x"))
    room.hand_in("hang", **base("while True: pass"))
    # Checks are collected before any runs, in the process that runs them.
    room.edit("exercises/m_1/test_one.py", "import pytest", "import pytest, signal\nvars(signal).pop('setitimer', 0)")
    without_fork = [*DOJO[:-1], f"import asyncio, os, random, concurrent.futures.thread; del os.fork; {DOJO[-1]}"]

    done = room.grade(dojo=without_fork, LC_ALL="C", PYTHONUTF8="0", PYTHONCOERCECLOCALE="0")

    assert room.verdicts() == {"hang": "failed", "山田": "passed"}, done.stderr
    assert "still running" in room.report("hang")["checks"][0]["message"]
