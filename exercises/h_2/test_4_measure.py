"""Stage 4: what each guard is worth, and the log that a rerun must confirm."""

import pytest
from hypothesis import strategies as st

from dojo.checking import generators
from dojo.checking.duties import untouched
from dojo.checking.harness.delivery import guards, rehearse
from dojo.checking.harness.evidence import require_log
from dojo.kit.harness.service import CHANGES
from dojo.language import tr

FIRST = "h_2/step4_measure.py::stopped_by"
ONLY = "h_2/step4_measure.py::only_stopped_by"
REVIEW = "harness/review.py::review"

# The names are in no order, and each changes if it is tidied.
NAMES = ("review", " Review", "checks_2", "checks", "点検")
# What one guard may find in one change: nothing, one problem, several, one twice, and problems that are falsy.
FINDINGS = ([], [], [], [], ["a"], ["a", "b"], ["a", "a"], [None], [""], [[]], ["warning: b"] * 50)


def for_any_changes(rng, holds):
    """A change is a list here, of what each guard finds in it. `stoppers` names the guards that stop each change."""
    chain = {name: lambda change, place=place: list(change[place]) for place, name in enumerate(NAMES)}
    alone = []
    for place in range(len(NAMES)):
        for findings in FINDINGS[3:]:
            alone.append([findings if other == place else [] for other in range(len(NAMES))])
    mixed = [rng.choices(FINDINGS, k=len(NAMES)) for _ in range(60)]
    change = st.lists(st.sampled_from(FINDINGS), min_size=len(NAMES), max_size=len(NAMES))

    @generators.for_all(rng, st.lists(change, max_size=4), examples=8, always=[([],), (alone * 2,), (mixed,)])
    def holds_on(changes):
        stoppers = []
        for findings in changes:
            stoppers.append([name for name, found in zip(NAMES, findings, strict=True) if found])
        holds(changes, chain, stoppers)


@pytest.mark.measure(FIRST)
def test_which_guard_stops_a_change_first(impl, rng):
    """Each change is counted once, for the first guard that stops it, however many problems that guard finds."""

    def holds(changes, chain, stoppers):
        wanted = {name: sum(names[:1] == [name] for names in stoppers) for name in chain} | {"live": stoppers.count([])}
        found = impl.load(FIRST)(changes, chain)
        assert found == wanted, tr(
            "The counts for {size} changes are {wanted}, but you report {found}. A stopped change meets no later "
            "guard, so the counts add up to the number of changes. Keep the zeros: an idle guard is a finding.",
            size=len(changes),
            wanted=wanted,
            found=found,
        )

    for_any_changes(rng, holds)


@pytest.mark.measure(ONLY)
def test_what_only_one_guard_stops(impl, rng):
    """A change counts for a guard only if no other guard would stop it, however many problems that guard finds."""

    def holds(changes, chain, stoppers):
        found, wanted = impl.load(ONLY)(changes, chain), {name: stoppers.count([name]) for name in chain}
        assert found == wanted, tr(
            "The counts for {size} changes are {wanted}, but you report {found}. Show every change to every guard, "
            "and count the guards that stop it, not the problems that they find. It counts only if exactly one does.",
            size=len(changes),
            wanted=wanted,
            found=found,
        )

    for_any_changes(rng, holds)


@pytest.mark.measure(FIRST, ONLY)
def test_every_change_and_every_guard_counts(impl):
    """Equal changes count separately, a guard stops a change once however much it finds, and there may be no guards."""
    changes = [{"size": size} for size in (0, 1, 1, 2, 2, 2)] * 100
    chain = {"z": lambda change: [None] * change["size"], "a": lambda change: ("", "") * (change["size"] == 2)}
    for target, given, wanted in [
        (FIRST, chain, {"z": 500, "a": 0, "live": 100}),
        (ONLY, chain, {"z": 200, "a": 0}),
        (FIRST, {}, {"live": 600}),
        (ONLY, {}, {}),
    ]:
        with untouched(changes=changes, guards=given):
            found = impl.load(target)(changes, given)
        assert found == wanted, tr(
            "With the guards {given} and 600 changes, many of them equal, the counts are {wanted}, but you "
            "report {found}. Count each change once. Any list that is not empty stops it, whatever the list "
            "holds.",
            given=list(given),
            wanted=wanted,
            found=found,
        )


@pytest.mark.measure(FIRST, ONLY, REVIEW)
def test_the_guards_on_the_proposed_changes(impl, reference, save_table):
    """The review, the checks and the health check are measured on the course's seven changes."""
    changes, chain = list(CHANGES.values()), guards(impl)
    first, only = (impl.load(target)(changes, chain) for target in (FIRST, ONLY))
    wanted = [reference.load(target)(changes, chain) for target in (FIRST, ONLY)]
    assert [first, only] == wanted, tr(
        "With your own guards the counts are {wanted}, but you report {value}.", wanted=wanted, value=[first, only]
    )
    rows = [{"guard": name, "stops first": first[name], "only it stops": only.get(name, "")} for name in first]
    save_table(tr("Where seven proposed changes stop"), rows, simulated=False)
    rows = [
        {"change": name, **{guard: "stops" if chain[guard](change) else "" for guard in chain}}
        for name, change in CHANGES.items()
    ]
    save_table(tr("Which guard stops which change"), rows, simulated=False)


@pytest.mark.measure("submission/harness/delivery_log.md", "harness/release.py", "harness/integrate.py", REVIEW)
def test_the_log_is_true(impl):
    """The five stages are played again, and every result, verdict and hash is compared with delivery_log.md."""
    require_log(impl, dict(rehearse(impl)))
