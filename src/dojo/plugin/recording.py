"""Settings for pytest-recording: which check has a cassette, where it is, and whether it is played or recorded."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pytest

from dojo.api.access import using_model
from dojo.language import tr
from dojo.plugin.api_run import API_RUN
from dojo.plugin.failures import NotRun
from dojo.plugin.judge import TRIAL

# pytest-recording takes a persister only through its hook, which is not told of the test.
_FILES = pytest.StashKey[object]()
_FIXTURES = {
    *("_cassette", "vcr", "vcr_markers", "vcr_cassette_dir", "vcr_config", "default_cassette_name"),
    *("record_mode", "disable_recording", "block_network", "allowed_hosts", "allow_private_ips"),
}


def pytest_collection_finish(session: pytest.Session) -> None:
    """Most checks can have no cassette, and setting these fixtures up would take as long as many of them do."""
    for item in session.items:
        is_plain = TRIAL in item.stash and not item.stash[TRIAL].check.live and not item.get_closest_marker("vcr")
        if is_plain and isinstance(item, pytest.Function):
            item.fixturenames[:] = [name for name in item.fixturenames if name not in _FIXTURES]


@dataclass(frozen=True)
class _Plan:
    folder: Path
    recording: bool
    shipped: bool


def _plan(item: pytest.Item) -> _Plan | None:
    option, check = item.config.option, item.stash[TRIAL].check
    cassettes = item.config.rootpath / "cassettes"
    if check.live and (option.live or option.replay):
        # Kept apart, so that a free run never replaces replies that were paid for.
        folders = [cassettes / "live" / check.unit, cassettes / "live" / "local" / check.unit]
        if item.config.stash[API_RUN].prefers_local:
            folders.reverse()
        recorded = (folder for folder in folders if option.replay and (folder / f"{item.name}.yaml").exists())
        return _Plan(next(recorded, folders[0]), recording=option.live, shipped=False)
    if not item.get_closest_marker("vcr"):
        return None
    from dojo.kit.models import DEFAULT_MODEL, default_model

    # A shipped cassette names the default model. For any other, the simulator that it came from answers.
    if default_model() != DEFAULT_MODEL:
        return None
    return _Plan(cassettes / check.unit, recording=option.record_mode not in (None, "none"), shipped=True)


@pytest.fixture
def vcr_markers(request: pytest.FixtureRequest) -> list[pytest.Mark]:
    if TRIAL not in request.node.stash:
        return list(request.node.iter_markers("vcr"))
    if not (plan := _plan(request.node)):
        return []
    from vcr.patch import PATCHER_NAMES

    from dojo.api.cassette_files import CassetteFiles

    settings = pytest.mark.vcr(
        record_mode="all" if plan.recording else "none",
        match_on=("method", "path", "query", "raw_body"),
        skip_patchers=PATCHER_NAMES,
    )
    request.config.stash[_FILES] = CassetteFiles(plan.recording)
    return [settings.mark]


@pytest.fixture
def vcr_cassette_dir(request: pytest.FixtureRequest) -> str:
    plan = _plan(request.node) if TRIAL in request.node.stash else None
    return str(plan.folder if plan else request.path.parent / "cassettes" / request.path.stem)


def pytest_recording_configure(config: pytest.Config, vcr: Any) -> None:
    if _FILES in config.stash:
        vcr.register_persister(config.stash[_FILES])
        del config.stash[_FILES]


@pytest.fixture(autouse=True)
def _cassette(request: pytest.FixtureRequest, vcr: Any) -> Iterator[None]:
    if TRIAL in request.node.stash:
        request.config.stash[API_RUN].require_features(request.node.stash[TRIAL].check)
    plan = _plan(request.node) if vcr is not None and TRIAL in request.node.stash else None
    if plan is None:
        yield
        return
    traffic = request.config.stash[API_RUN].open_traffic()
    if plan.recording:
        yield
        traffic.record(vcr)
        return
    if plan.shipped:
        remedy = tr(
            "This step's conversation is fixed, so send just what its docstring gives. An author who has changed it "
            "records it again with: pytest {check} --impl=solutions --record-mode=all",
            check=request.node.nodeid,
        )
    else:
        remedy = tr("Run with --live to record this check as it is now.")
        if not len(vcr):
            raise NotRun(tr("There is no recording to replay. {remedy}", remedy=remedy))
    traffic.replay(vcr, remedy, shipped=plan.shipped)
    with _recorded_model(vcr):
        yield


def _recorded_model(cassette: Any) -> AbstractContextManager[None]:
    """Only a recording from another server than Anthropic's names its model."""
    from vcr.errors import MissingMetadataError

    try:
        return using_model(cassette.get_metadata("model", ""), cassette.get_metadata("prices", ""))
    except MissingMetadataError:
        return nullcontext()
