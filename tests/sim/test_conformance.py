import json
import subprocess
import sys

from .building import BASE, user


def benchmark(course, folder):
    script = course.root / "benchmarks" / "conformance.py"
    return subprocess.run([sys.executable, script, folder], capture_output=True, text=True)


def test_the_simulator_agrees_with_recorded_traffic(course, public_data):
    run = benchmark(course, public_data / "traffic")
    assert run.returncode == 0, run.stdout + run.stderr


def test_a_disagreement_fails_the_benchmark(course, tmp_path):
    record = {"id": "a#0", "conversation": "a", "path": "/v1/messages", "betas": [], "features": [], "sse": None}
    record |= {"request": BASE | {"messages": [user("")]}, "status": 200, "response": {}}
    (tmp_path / "exchanges.jsonl").write_text(json.dumps(record), encoding="utf-8")
    run = benchmark(course, tmp_path)
    assert run.returncode == 1
    assert "1 of 1 (100.0%)  MISSED" in run.stdout
