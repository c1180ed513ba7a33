"""The wheel works away from the checkout. Its dependencies are this environment's, which keeps the test quick."""

import json
import os
import shutil
import subprocess
import sys
import sysconfig
import venv
import zipfile
from pathlib import Path

from ..support import MAIN


def test_the_wheel_alone_gives_a_working_workspace(course, tmp_path):
    builder = ["uv", "build", "--quiet"] if shutil.which("uv") else [sys.executable, "-m", "build"]
    subprocess.run([*builder, "--wheel", "-o", tmp_path, course.root], check=True, timeout=300)
    (wheel,) = tmp_path.glob("*.whl")
    venv.create(tmp_path / "env", symlinks=os.name != "nt")
    paths = sysconfig.get_paths("venv", {"base": tmp_path / "env", "platbase": tmp_path / "env"})
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(paths["purelib"])
        entry_points = next(archive.read(name) for name in archive.namelist() if name.endswith("entry_points.txt"))
    assert b"dojo = dojo.cli.main:main" in entry_points
    # Python does not follow the .pth files of a folder added this way, so the editable checkout stays out.
    Path(paths["purelib"], "dependencies.pth").write_text(sysconfig.get_path("purelib"), encoding="utf-8")
    work = tmp_path / "my work"
    work.mkdir()

    def python(*arguments):
        command = [Path(paths["scripts"], Path(sys.executable).name), "-E", *arguments]
        return subprocess.run(command, cwd=work, capture_output=True, encoding="utf-8", timeout=300)

    def dojo(*arguments):
        done = python("-c", MAIN, *arguments)
        assert done.returncode == 0, done.stderr

    def report(*arguments):
        done = python("-m", "pytest", "--report-json=result.json", *arguments)
        assert done.returncode in (0, 1), done.stdout + done.stderr
        return json.loads((work / "result.json").read_text(encoding="utf-8"))

    assert python("-c", "import dojo; print(dojo.__file__)").stdout.startswith(paths["purelib"])
    dojo("init", ".")
    assert {check["outcome"] for check in report("exercises/3b_2")["checks"]} == {"todo"}
    gate = report("gates", "--gate=l3b", "--impl=solutions")
    # Checks that only the real API can pass are not run.
    assert {check["outcome"] for check in gate["checks"]} - {"not_run"} == {"passed"}
    assert gate["verdict"] == ("failed" if gate["missing"] else "provisional")
    dojo("report")
    assert "3b_2" in (work / "report.html").read_text(encoding="utf-8")
