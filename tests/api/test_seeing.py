"""A learner can see what their code did: in the terminal, in the debugger and in the report."""

import io
import json
import subprocess
import sys
import textwrap

import pypdf
import pytest

from dojo.course.catalog import Course
from dojo.learner.report.render import write_page

from ..support import DOJO

TOOLS = [{"name": "look", "input_schema": {"type": "object"}}]
TALK = f"""
    def talk(client, role="user"):
        request = REQUEST | {{"tools": {TOOLS}}}
        first = client.messages.create(**request)
        results = [{{"type": "tool_result", "tool_use_id": b.id, "content": "sunny"}} for b in first.content[-2:]]
        messages = [*REQUEST["messages"], first.to_param(), {{"role": role, "content": results[:COUNT]}}]
        return client.messages.create(**request | {{"messages": messages}})

    COUNT = 2
"""
CHECK = """
    from dojo.sim import Call

    def test_talk(impl, sim, client):
        sim.script([Call("look", id="toolu_a"), Call("look", id="toolu_b")], "It is sunny.")
        impl.load("m_1/code.py::talk")(client{})
"""
DOCUMENT = """
    import pytest
    from dojo.errors import DojoError

    @pytest.mark.explain("m_1/design.md", "m_1/code.py::ask")
    def test_design(impl):
        impl.load("m_1/code.py::ask")()
        raise DojoError("The table has no header.")
"""
SUM = """
    def test_sum(impl):
        impl.load("m_1/code.py::ask")()
        assert impl.load("m_1/code.py::add")([1], 2) == 3, "The sum is wrong."
"""


def test_show_api_prints_each_exchange_and_marks_what_is_new(module):
    module.code(TALK)
    module.checks(CHECK.format(""))
    assert "Request 1" not in module.run().text
    done = module.run("--show-api")
    second = done.text.partition("Request 2: POST /v1/messages")[2]
    assert '    messages.0: {"role": "user", "content": "原因は何ですか"}' in second
    assert '+   .content.1: {"type": "tool_result", "tool_use_id": "toolu_b"' in second
    assert "Reply (simulated): stop_reason end_turn, input_tokens" in second and "transcript" not in done.checks["talk"]


def test_a_refused_block_is_pointed_out_without_the_option(module):
    module.code(TALK.replace("COUNT = 2", "COUNT = 1"))
    module.checks(CHECK.format(""))
    done = module.run()
    (marked,) = [line for line in done.checks["talk"]["message"].splitlines() if line.startswith("  >")]
    assert '"toolu_b"' in marked
    assert "Rerun it alone: pytest exercises/m_1/test_checks.py::test_talk --show-api" in done.text


def test_a_failure_shows_the_call_and_names_the_function_that_made_it(module):
    module.code("def ask(): pass\ndef add(numbers, more):\n    numbers.append(more)\n    return len(numbers)")
    module.checks(SUM)
    failure = module.run().checks["sum"]
    assert failure["details"] == ["Called    add([1], 2)", "Returned  2", "Expected  3"]
    assert failure["location"].endswith(", add")


def test_a_document_that_cannot_be_read_is_blamed_and_not_the_code_that_ran_before(module):
    module.code("def ask(): pass")
    module.write("exercises/m_1/test_checks.py", textwrap.dedent(DOCUMENT))
    failure = module.run().checks["design"]
    assert "design.md" in failure["location"] and not failure["details"]


def test_a_call_shows_nested_arguments_as_given_and_every_key_of_a_request(module):
    module.code("def ask(): pass\ndef add(request, more):\n    request['tools'][0]['strict'] = True")
    module.checks(SUM.replace("[1]", "dict(a=1, b=2, c=3, d=4, tools=[{}])"))
    called = module.run().checks["sum"]["details"][0]
    assert called == "Called    add({'a': 1, 'b': 2, 'c': 3, 'd': 4, 'tools': [{}]}, 2)"


@pytest.mark.parametrize(
    ("option", "shown"),
    [("-l", "secret     = 41"), ("--tb=long", "secret = 41\n>"), ("-s", "on the way"), ("-x", "stopping after 1")],
)
def test_pytests_options_work(module, option, shown):
    module.code("def ask(): pass\ndef add(numbers, more):\n    print('on the way')\n    secret = 41\n    1 / 0")
    module.checks(SUM)
    assert shown in module.run(option).text


def test_last_failed_reruns_only_the_failure(module):
    module.code("def ask(): pass\ndef add(numbers, more): return 0")
    module.checks(SUM + "\n    def test_fine(impl):\n        impl.load('m_1/code.py::ask')()\n")
    assert module.run().outcomes == {"sum": "failed", "fine": "passed"}
    assert module.run("--lf").outcomes == {"sum": "failed", "fine": "not_run"}


@pytest.mark.parametrize(
    ("body", "options", "ending"), [("1 / 0", ["--pdb"], "ZeroDivisionError"), ("breakpoint()", [], "was stopped")]
)
def test_quitting_the_debugger_is_no_pass(module, body, options, ending):
    module.code(f"def ask(): pass\ndef add(numbers, more):\n    {body}\n    return 3")
    module.checks(SUM)
    command = [sys.executable, "-m", "pytest", "exercises/m_1", *options]
    done = subprocess.run(command, cwd=module.root, input="p more * 21\nq\n", capture_output=True, text=True)
    before, _, after = done.stdout.partition("(Pdb) 42")
    assert before and ending in after and "Nothing failed" not in after and done.returncode


def test_a_slow_check_is_named_while_it_runs(module):
    module.code("import time\ndef ask(): time.sleep(5.5)")
    module.checks("def test_slow(impl):\n    impl.load('m_1/code.py::ask')()")
    assert "Waiting for test_slow (" in module.run(process=True).text


def test_dojo_run_shows_the_api_too(module):
    module.code('anthropic.Anthropic().messages.create(**REQUEST | {"messages": [{"role": "tool", "content": "x"}]})')
    command = [*DOJO, "run", "exercises/m_1/code.py", "--show-api"]
    done = subprocess.run(command, cwd=module.root, capture_output=True, encoding="utf-8")
    assert '+ messages.0: {"role": "tool"' in done.stdout and '> messages.0: {"role": "tool"' in done.stderr


def page_of(module, browser):
    write_page(Course(module.root), module.root / "report.html")
    page = browser.new_page()
    page.goto((module.root / "report.html").as_uri())
    return page


def test_the_page_shows_a_refused_conversation_as_it_was_sent(module, browser):
    module.code(TALK)
    module.checks(CHECK.format(", 'tool'"))
    done = module.run()
    page, failure = page_of(module, browser), done.checks["talk"]
    assert page.inner_text(".next b") == f"Next: {failure['location']}" and page.inner_text(".next b") in done.text
    assert page.locator(".turn b").all_inner_texts() == ["1. user", "2. assistant", "3. tool", "4. error"]
    assert page.locator(".refused").get_attribute("data-role") == "tool"
    assert page.inner_text(".offered") == "Tools offered: look" and page.inner_text(".stop") == "stop_reason tool_use"
    page.click("text=Result of call 2")
    assert "toolu_b" in page.inner_text(".block:has(:target)")
    page.click(".refused summary")
    assert json.loads(page.inner_text(".refused .raw pre")) == failure["traces"][0][2]["raw"]
    page.click(".next a")
    assert page.inner_text(":target > summary code") == "test_talk"


@pytest.mark.parametrize(
    ("runs", "label"), [([[]], "simulated"), ([["--live"]], "live run"), ([["--live"], ["--replay"]], "replayed")]
)
def test_the_page_agrees_with_the_json_report(module, browser, runs, label):
    module.checks("@pytest.mark.live\ndef test_ask(client):\n    client.messages.create(**REQUEST)")
    (*_, done) = [module.run(*options) for options in runs]
    page, (turns,) = page_of(module, browser), done.checks["ask"]["traces"]
    page.click("#conversations details > summary")
    assert page.inner_text("#conversations .tag") == label
    shown = ["\n".join(turn.locator(".block pre").all_inner_texts()) for turn in page.locator(".turn").all()]
    assert shown == [turn["text"] for turn in turns]
    assert page.locator(".usage").all_inner_texts() == [f"{name} {n}" for name, n in turns[-1]["usage"].items()]


def test_print_keeps_the_legend_and_the_folded_reasons(work, browser):
    work.answer("more", "5")
    work.pytest("exercises/m_2")
    page = page_of(work, browser)
    assert "Wrong" not in page.inner_text("#progress")
    printed = "".join(sheet.extract_text() for sheet in pypdf.PdfReader(io.BytesIO(page.pdf())).pages)
    assert "Wrong</b> quadruple." in printed.rpartition("Progress")[2] and "Reference" in printed
    page.emulate_media(media="print")
    assert page.eval_on_selector(".legend i", "swatch => getComputedStyle(swatch).printColorAdjust") == "exact"


def test_a_live_example_that_crashes_points_to_the_reply(module):
    expecting_a_call = """
        reply = anthropic.Anthropic().messages.create(**REQUEST)
        next(block for block in reply.content if block.type == "tool_use")
    """
    module.code(expecting_a_call)
    (module.root / "exercises/m_1/examples.py").write_bytes((module.root / "exercises/m_1/code.py").read_bytes())
    for name, options, explained in [
        ("examples", ["--live"], True),
        ("examples", [], False),
        ("code", ["--live"], False),
    ]:
        command = [*DOJO, "run", f"exercises/m_1/{name}.py", *options]
        done = subprocess.run(command, cwd=module.root, capture_output=True, encoding="utf-8")
        assert "StopIteration" in done.stderr and ("replied differently" in done.stderr) == explained, done.stderr
