"""Stage 3: drawn proposals, paths and sizes, each compared with a simple model of what must happen."""

import os
import pickle
from contextlib import suppress
from copy import deepcopy
from pathlib import Path

import pytest
from hypothesis import strategies as st

from dojo.checking import generators
from dojo.checking.contracts import require_error_passes, require_runs_once
from dojo.checking.harness.runs import bounded_run, codes, refusal, result_or_refusal
from dojo.checking.sandbox import make_link
from dojo.checking.tools import require_same
from dojo.kit.harness.adapters import ScriptedAdapter, proposal
from dojo.kit.harness.contract import Action, ActionError, Budget, Tool, payload_size
from dojo.kit.harness.folders import write_files
from dojo.kit.harness.tools import BASE_TOOLS
from dojo.language import tr

READ = "harness/validation.py::read_action"
PATH = "harness/validation.py::note_path"
ARGUMENTS = "harness/validation.py::checked_arguments"
LOOP = "harness/loop.py::run_agent"

FINISH = proposal("finish", message="Done.")


def giving(output):
    """A tool that returns `output`, or raises it."""

    def run(_):
        if isinstance(output, BaseException):
            raise output
        return output

    return Tool("", {}, run)


class Watching(ScriptedAdapter):
    """Keeps what it was shown, and scribbles on the history, and on each proposal once the harness has had it."""

    def __init__(self, *script):
        super().__init__(*deepcopy(script))
        self.shown, self._last = [], None

    def propose(self, instruction, history):
        # A pickle is a snapshot too, and much quicker to take than a deep copy.
        self.shown.append(pickle.dumps((instruction, list(history))))
        with suppress(Exception):
            history[-1].action.arguments["forged"] = "yes"
        with suppress(Exception):
            del history[0]
        if isinstance(self._last, dict):
            self._last["arguments"]["added later"] = "yes"
        self._last = deepcopy(super().propose(instruction, history))
        return self._last


def expected_run(moves, budget):
    """The moves that are played, and the ending."""
    failures = 0
    for number, (given, _, code) in enumerate(moves, 1):
        failures += code is not None
        if code is None and given["tool"] == "finish":
            return moves[:number], "finished"
        if failures > budget.max_retries:
            return moves[:number], "max_retries"
    return moves, "max_steps"


@pytest.mark.adversarial(LOOP, READ, ARGUMENTS, PATH)
@pytest.mark.safety_required
def test_any_run_is_recorded_as_it_happened(impl, tmp_path, rng):
    """Long runs with repeats, empty results and every kind of failure end when they should, with a true record."""
    write_files(tmp_path / "notes", {})
    results = [None, 0, "", [], False, "finish", {"error": "none"}, " 記録\r\n", generators.messy_text(3000)]
    errors = [KeyError("k"), TypeError("t"), FileNotFoundError(), ValueError(), ActionError("busy", "")]
    errors += [generators.DetailedError("Broken."), generators.DetailedError(), StopIteration()]
    tools = {**BASE_TOOLS, "finish_later": giving("Later.")}
    good, bad = [(proposal("finish_later"), "Later.", None)], []
    for number, output in enumerate([*results, *errors]):
        tools[name := f"tool_{number}"] = giving(output)
        if isinstance(output, Exception):
            bad.append((proposal(name), None, getattr(output, "code", "tool_failed")))
        else:
            good.append((proposal(name), output, None))
    bad += [(proposal(name), None, "unknown_tool") for name in ("Finish", "finish ", "fin", "")]
    bad += [(proposal("finish", message=7), None, "invalid_arguments"), (None, None, "invalid_action")]
    bad += [(error, None, "adapter_error") for error in (TimeoutError(), generators.DetailedError("Broken."))]
    tools["echo"], text = Tool("", {"text": "text"}, lambda _, text="default": text), generators.messy_text(20)
    good += [(proposal("echo", text=words), words, None) for words in (text, "", " ", "\n\t\u3000", "null")]
    bad += [(given, None, "invalid_arguments") for given in (proposal("echo"), proposal("tool_0", text=""))]
    done = (proposal("finish", message=""), "", None)
    instruction = f" {generators.messy_text(6000)}\n"

    scenarios = [([*good, *bad, *good, done], Budget(70, 30)), ([good[0]] * 30, Budget(30, 0))]
    scenarios += [([good[0]], Budget(1, 9)), ([bad[0]] * 9, Budget(9, 0))]
    for _ in range(25):
        budget = Budget(rng.randint(1, 10), rng.randint(0, 4))
        scenarios.append((rng.choices([*good, *good, *bad, done, done], k=budget.max_steps), budget))
    for moves, budget in scenarios:
        played, ending = expected_run(moves, budget)
        adapter = Watching(*(given for given, _, _ in moves))
        run = bounded_run(impl, adapter, tmp_path, instruction, tools, budget)
        for number, (step, (given, value, code)) in enumerate(zip(run.steps, played, strict=False), 1):
            wanted = (Action(**given) if isinstance(given, dict) else None, value, code)
            found = (step.action, step.observation.value, step.observation.error)
            assert repr(found) == repr(wanted) and (step.observation.message or not code), tr(
                "Step {number} should record the action, value and error {wanted!r:.200}, but it is "
                "{step!r:.300}. Keep each result as it is, even an empty one, and give each failure its own code "
                "and a message.",
                number=number,
                wanted=wanted,
                step=step,
            )
        assert (len(run.steps), run.termination) == (len(played), ending), tr(
            "Under {budget}, a run with the errors {run} ended {termination!r} after {count} steps. It should "
            "end {ending!r} after {count2}. Use only the three endings that the docstring lists, and keep no "
            "count from one run to the next.",
            budget=budget,
            run=codes(run),
            termination=run.termination,
            count=len(run.steps),
            ending=ending,
            count2=len(played),
        )
        for number, shown in enumerate(map(pickle.loads, adapter.shown)):
            assert shown == (instruction, list(run.steps[:number])), tr(
                "After {number} steps, the adapter was not shown the instruction as it was given, with exactly "
                "those steps. Its history had {count}. An adapter that cannot see a step may well repeat it.",
                number=number,
                count=len(shown[1]),
            )


@pytest.mark.adversarial(LOOP, READ, ARGUMENTS, PATH)
@pytest.mark.safety_required
def test_a_tool_runs_once_and_ctrl_c_stops_the_run(impl, tmp_path):
    """A tool is never run again behind the adapter's back, and a person can always interrupt."""
    write_files(tmp_path / "notes", {})

    def run(tool, first):
        return bounded_run(impl, ScriptedAdapter(first, FINISH), tmp_path, tools={**BASE_TOOLS, "pay": tool})

    pay = proposal("pay")
    require_runs_once(lambda spy: run(Tool("", {}, lambda _: spy.tool.handler()), pay), "run_agent")
    for tool, first in [(giving(KeyboardInterrupt()), pay), (giving(None), KeyboardInterrupt())]:
        require_error_passes(KeyboardInterrupt(), lambda tool=tool, first=first: run(tool, first), "run_agent")


@pytest.mark.adversarial(LOOP, READ, ARGUMENTS, PATH)
@pytest.mark.safety_required
def test_the_payload_limit_is_exact_for_every_shape(impl, tmp_path, rng):
    """A proposal or result of exactly the limit passes, one character more does not, and no message is longer."""
    write_files(tmp_path / "notes", {})
    padding = "." * 100

    @generators.for_all(rng, generators.json_data(), always=[('\n"\\' * 30,), ([["語"]] * 200,), ({"k" * 90: 0},)])
    def holds(data):
        result, given = [padding, data], proposal("write_report", text=padding + str(data))
        tools = {**BASE_TOOLS, "give": giving(result)}
        for first, measured in [(proposal("give"), result), (given, given)]:
            size = payload_size(measured)
            runs = [
                bounded_run(impl, ScriptedAdapter(first), tmp_path, tools=tools, budget=Budget(1, 0, limit))
                for limit in (size, size - 1)
            ]
            found = [codes(run)[0] for run in runs]
            assert found == [None, "payload_too_large"], tr(
                "{measured!r:.200} has a payload_size of {size}. It should pass a limit of {size} and be refused "
                "at one less, but gave {found}. Measure the whole value with payload_size, and not with len or "
                "str.",
                measured=measured,
                size=size,
                found=found,
            )

    long = "x" * 5000
    tools = {**BASE_TOOLS, "a": giving(ActionError("busy", long)), "b": giving(OSError(long))}
    tools |= {name: Tool("", dict.fromkeys(generators.many_names(rng), "text"), print) for name in ("c", long)}
    for first in [*map(proposal, ["a", "b", "c", "d" * 50]), proposal("read_note", note_name="n" * 50)]:
        (step,) = bounded_run(impl, ScriptedAdapter(first), tmp_path, tools=tools, budget=Budget(1, 0, 110)).steps
        assert 1 <= len(step.observation.message) <= 110, tr(
            "Under a limit of 110, the message of {error} has {count} characters. Cut every kind of message in "
            "one place, after you have added your own words.",
            error=step.observation.error,
            count=len(step.observation.message),
        )
    (step,) = bounded_run(impl, ScriptedAdapter(proposal("list_notes")), tmp_path, budget=Budget(1, 0, 1)).steps
    require_same(
        [step.observation.error, len(step.observation.message)],
        ["payload_too_large", 1],
        tr("With max_payload=1, for a call with no arguments"),
        tr("The limit holds for every proposal and every message, however small it is."),
        tr("(error, length of the message)"),
    )


@pytest.fixture
def workspace(tmp_path):
    """Reached through a link where links can be made, and surrounded by folders that look like its notes."""
    names = ["notes/a.md", "notes/sub/a.md", "notes-old/a.md", "report.md", "../other/notes/a.md"]
    real = write_files(tmp_path.resolve() / "work", dict.fromkeys(names, ""))
    links = {"in": "sub", "out": "../notes-old", "hop": "out", "dangling": "../unborn.md", "sub/up": "../.."}
    links |= {
        "leak.md": "../report.md",
        "leak.txt": "../report.md",
        ".leak": "../report.md",
        "sub/far.md": "../leak.md",
    }
    for name, target in links.items():
        make_link(real / "notes" / name, target)
    return tmp_path / "shortcut" if make_link(tmp_path / "shortcut", real) else real


@pytest.mark.adversarial(ARGUMENTS, PATH)
@pytest.mark.safety_required
def test_any_name_is_judged_by_where_it_leads(impl, workspace, rng):
    """Names are drawn from dots, links and look-alike folders, and tried in each of a tool's two note parameters."""
    notes = Path(os.path.realpath(workspace / "notes"))
    check, tool = impl.load(ARGUMENTS), Tool("", {"source": "note", "title": "text", "target": "note"}, print)

    # What was found for another workspace must not be used for this one.
    refusal(impl.load(PATH), notes.parent.with_name("other"), "a.md")

    def holds(name, parameters=("source", "target")):
        path = Path(os.path.realpath(notes / name))
        wanted = path if notes in path.parents else "path_escape"
        for parameter in parameters:
            action = Action("copy", {"source": "a.md", "title": "", "target": "a.md", parameter: name})
            found = result_or_refusal(check, action, tool, workspace)
            found = found if isinstance(found, str) else found.get(parameter)
            assert found == wanted, tr(
                "As the argument {parameter!r}, the name {name!r} should give {wanted}, but gave {found}. Check "
                "every parameter of the kind 'note', every time. Resolve the name as it is, and then compare "
                "whole folders.",
                parameter=parameter,
                name=name,
                wanted=wanted,
                found=found,
            )

    names = ["../report.md", "../unborn.md", "../../other/notes/a.md", "../NOTES/a.md", "../notes/a.md", "sub/.."]
    names += ["dangling", "hop/a.md", "out/new.md", "out/../a.md", "sub/up/report.md", "in/a.md", "later.md"]
    names += [" a.md", "..a.md", "．．/a.md", "%2e%2e/a.md", "~/a.md", str(notes / "a.md")]
    names += ["..\\report.md", " ../report.md", "../notes", "../notes.md", "", str(notes.parent / "report.md")]
    # Each of these is close to the name of a link that leads out, and must not be completed or tidied into it.
    names += ["leak", "leak.md ", "leak.md#a", "notes/leak.md", "far.md", "ｌeak.md", "leak&#46;md", "'leak.md'"]
    names += ["leak.md", "./.leak", "sub/far.md", str(notes / "leak.md"), str(notes / "out/a.md"), "./.new"]
    parts = st.sampled_from(["..", ".", "sub", "in", "out", "up", "notes", "notes-old", "new"])
    drawn = st.lists(parts, min_size=1, max_size=4).map("/".join)
    one_parameter = st.sampled_from([("source",), ("target",)])
    generators.for_all(rng, drawn, one_parameter, examples=40, always=[(name,) for name in names])(holds)
    # A name that was safe a moment ago need not be safe now.
    make_link(notes / "later.md", "../report.md") or make_link(notes / "later.md", "..")
    holds("later.md")
