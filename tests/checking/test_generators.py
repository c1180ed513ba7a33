"""`for_all` is repeatable, quiet and bounded, and the contracts see the faults that they are for."""

import random
import time
from datetime import date

import pytest
from hypothesis import strategies as st

from dojo.checking import contracts
from dojo.checking.duties import require_raised
from dojo.checking.generators import MOST_SHRINKS, awkward_text, for_all, long_text


def drawn(seed):
    seen = []
    for_all(random.Random(seed), awkward_text())(seen.append)
    return seen


def test_a_seed_fixes_the_inputs_and_no_file_is_written(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert drawn(1) == drawn(1) != drawn(2)
    assert list(tmp_path.iterdir()) == []


def test_the_smallest_failure_is_raised_with_its_own_message_alone():
    def has_no_tab(text):
        if "\t" in text:
            raise AssertionError(repr(text))

    with pytest.raises(AssertionError) as failure:
        for_all(random.Random(0), awkward_text(["a", "\t"]))(has_no_tab)
    assert str(failure.value) == repr("\t")
    assert not hasattr(failure.value, "__notes__")


def test_a_crash_names_its_input():
    with pytest.raises(ZeroDivisionError) as failure:
        for_all(random.Random(0), st.integers(1, 9), always=[(0,)])(lambda number: 1 / number)
    assert failure.value.__notes__ == ["The input was: 0"]


def test_shrinking_is_bounded():
    calls = []

    def fails(numbers):
        calls.append(numbers)
        assert len(set(numbers)) < 25

    with pytest.raises(AssertionError):
        for_all(random.Random(0), st.lists(st.integers(), min_size=40), examples=25)(fails)
    assert len(calls) <= 25 + MOST_SHRINKS


@pytest.mark.parametrize("action", [time.time, date.today, iter(range(2)).__next__])
def test_the_clock_and_leftover_state_are_not_repeatable(action):
    with pytest.raises(AssertionError, match="another day"):
        contracts.require_repeatable(action, "prompt")


def test_a_cut_is_located():
    with pytest.raises(AssertionError, match="first 10000 came out"):
        contracts.require_whole(f"<{long_text()[:10_000]}>", long_text(), "fence")


def test_inputs_that_passed_are_tried_again_as_they_were_drawn():
    def run(is_wrong):
        seen = []

        @for_all(random.Random(7), st.lists(st.integers(0, 9), max_size=4))
        def holds(numbers):
            seen.append(numbers.copy())
            assert not is_wrong(numbers), numbers
            numbers.clear()

        return seen

    assert run(lambda numbers: False) == run(lambda numbers: False) != []
    with pytest.raises(AssertionError, match=r"^\[0, 0\]"):
        run(lambda numbers: len(numbers) > 1)


def test_a_slip_is_not_reported_as_a_swallowed_error():
    def converts():
        try:
            raise OSError
        except OSError:
            raise TypeError from None

    with pytest.raises(AssertionError, match="the caller got TypeError"):
        require_raised(OSError, converts, "converts")
    with pytest.raises(TypeError):
        require_raised(OSError, lambda: len(1), "slips")
