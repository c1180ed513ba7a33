"""Stage 4: the figures follow from the arrivals."""

import pytest

from dojo.checking.errors import raises
from dojo.checking.tools import require_same
from dojo.kit.streams import Arrival
from dojo.language import tr

from .experiments import MODES, TITLE, article_call, article_request, memo_rows

RECORD = "3a_4/step1_baseline.py::record_arrivals"
USABLE = "3a_4/step4_measure.py::first_usable"
SUMMARISE = "3a_4/step4_measure.py::summarise"


@pytest.mark.measure(USABLE)
def test_a_value_is_usable_once_it_is_final(impl, rng):
    """A value that is missing or still growing is not usable."""
    lead = [{}] * rng.randrange(1, 4)
    for snapshots, path, wanted in [
        ([*lead, {"a": {}}, {"a": {"t": "x"}}, {"a": {"t": "x", "b": "y"}}], ("a", "t"), len(lead) + 1),
        ([{"n": 12}, {"n": 1250}, {"n": 1250, "m": 1}], ("n",), 1),
        ([{"tags": ["x"]}, {"tags": ["x", "y"]}], ("tags",), 1),
        *(([{}, {"n": value}, {"n": value}], ("n",), 1) for value in (0, "", None)),
        ([{"n": 1}, {"n": 1}], ("n",), 0),
        ([{}, {"a": {}}], ("a", "t"), None),
        ([{"a": "text"}], ("a", "t"), None),
        ([], ("a",), None),
        ([{"n": 1}, {"n": 2}, {"n": 1}], ("n",), 0),
        ([{"n": 1}, {}], ("n",), None),
        ([{"t": "a"}, {"t": "a "}, {"t": "A "}], ("t",), 2),
        ([{"t": "a"}, {"t": "a\n"}], ("t",), 1),
        ([{"a": None}, {"a": {"t": None}}], ("a", "t"), 1),
        ([{"a": ["t"]}], ("a", "t"), None),
        ([{"t": 1}, {"t": 1, "a": {"b.c": {}}}, {"t": 1, "a": {"b.c": {"t": 1}}}], ("a", "b.c", "t"), 2),
        *(([{}, {"n": value}], ("n",), 1) for value in (False, [], {})),
    ]:
        given = impl.load(USABLE)([Arrival(n / 2, "x", snapshot) for n, snapshot in enumerate(snapshots)], path)
        advice = tr("Give the index at which the final value first appears, or None if there is no final value.")
        require_same(
            given,
            wanted,
            tr("For the path {path} in the snapshots {snapshots}", path=path, snapshots=snapshots),
            advice,
        )


@pytest.mark.measure(SUMMARISE, USABLE)
def test_the_summary_is_right(impl, rng):
    """Bursts, silence and times, for a slow start, a long gap and a single fragment."""
    summarise, wait = impl.load(SUMMARISE), rng.uniform(3, 9)
    for times, title_from, options, figures in [
        ([wait, wait, wait + 0.001], 0, {}, (1, wait, wait, wait + 0.001)),
        ([1, 1.5, 1.5, 1.5 + wait], 1, {}, (3, wait, 1.5, 1.5 + wait)),
        ([1, 1.5, 1.5, 1.5 + wait], 3, {"pause": 0.5}, (2, wait, 1.5 + wait, 1.5 + wait)),
        ([wait], 1, {}, (1, wait, None, wait)),
        ([0, 0.009, 0.02], 0, {}, (2, 0.011, 0, 0.02)),
        ([0, 0, 0.001, 0.002], 2, {"pause": 0}, (3, 0.001, 0.001, 0.002)),
        ([0, wait, 2 * wait], 0, {"pause": 10}, (1, wait, 0, 2 * wait)),
        (list(range(300)), 299, {}, (300, 1, 299, 299)),
    ]:
        arrivals = [
            Arrival(time, "x" if n % 3 == 1 else " ", {"t": "a"} if n >= title_from else {})
            for n, time in enumerate(times)
        ]
        require_same(
            summarise(arrivals, ("t",), **options),
            dict(zip(("bursts", "longest_silence", "usable_seconds", "last_seconds"), figures, strict=True)),
            tr(
                "For arrivals at {value} and pause={value2}",
                value=[round(time, 3) for time in times[:8]],
                value2=options.get("pause", 0.01),
            ),
            tr("Compare that figure with its line in the docstring."),
        )
    with raises(ValueError, tr("Summarising no arrivals"), tr("Zeros would read as an instant reply.")):
        summarise([], TITLE)


@pytest.mark.measure(SUMMARISE, USABLE, RECORD)
@pytest.mark.live
def test_buffered_and_eager_are_compared(impl, reference, sim, api, client, clock, model, rng, save_table):
    """The same request is streamed both ways, and the figures are saved."""
    rows, call = [], article_call(rng.randrange(6, 12))
    for mode, eager in MODES.items():
        sim.script(call)
        try:
            arrivals = impl.load(RECORD)(client, article_request(model, eager), clock)
        except ValueError:
            # The real model may write malformed JSON, which is no fault of the logger.
            if api.simulated:
                raise
            arrivals = []
        if arrivals:
            given, wanted = (code.load(SUMMARISE)(arrivals, TITLE) for code in (impl, reference))
            require_same(
                given, wanted, tr("For the {mode} stream", mode=mode), tr("Work each figure out from the arrivals.")
            )
            rows.append({"mode": mode, **given})
    if not api.simulated and rows:
        save_table(
            tr("Time to the title, for each stream with a readable call ({model})", model=model), rows, simulated=False
        )
    rows = [{"mode": mode, **row} for mode, row in memo_rows(impl).items()]
    save_table(tr("For your memo: time to the title"), rows, simulated=True)
