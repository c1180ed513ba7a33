"""The API as one pytest run sees it. Nothing heavy is imported until a check makes a request or asks for a client."""

import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

from dojo.api.access import Access, live_access, names_free_server, using_model
from dojo.api.isolation import isolated, network_permitted
from dojo.api.ledger import Ledger
from dojo.course.checks import LIVE_WAIT_SECONDS, Check
from dojo.errors import DojoError
from dojo.kit.models import DEFAULT_MODEL, chosen_model, find_model
from dojo.language import tr
from dojo.patching import MissingName
from dojo.plugin.failures import NotRun
from dojo.plugin.guards import off_the_clock

if TYPE_CHECKING:
    from dojo.api.live import LiveApi
    from dojo.plugin.traffic import Traffic

API_RUN = pytest.StashKey["ApiRun"]()


class ApiRun:
    """`access` is set under `--live`. `traffic` is the running check's, once it has needed any."""

    def __init__(self, config: pytest.Config) -> None:
        self.access: Access | None = None
        self.traffic: Traffic | None = None
        self._live_api: LiveApi | None = None
        self._isolation: ExitStack | None = None
        self._current: tuple[pytest.Item, Check] | None = None
        self._began = 0.0
        self._offered: dict[str, bool] = {}
        self._model = ExitStack()
        self._missing: list[MissingName] = []
        self._lock = threading.RLock()
        self._resources = ExitStack()
        config.stash[API_RUN] = self
        config.add_cleanup(self._resources.close)
        config.add_cleanup(self._end_isolation)
        config.add_cleanup(self._model.close)
        if config.option.live and config.option.replay:
            raise DojoError(tr("--live pays for new replies and --replay reuses the last ones. Give one of the two."))
        self.prefers_local = (config.option.live or config.option.replay) and names_free_server()
        if config.option.live:
            self.access = self._resources.enter_context(live_access(config.option.max_usd))
            if shared := getattr(config, "workerinput", {}).get("dojo_ledger"):
                self.access = replace(self.access, ledger=Ledger(Path(shared)))

    @pytest.hookimpl(optionalhook=True)
    def pytest_configure_node(self, node: Any) -> None:
        if self.access:
            node.workerinput["dojo_ledger"] = str(self.access.ledger.path)

    def begin(self, item: pytest.Item, check: Check | None) -> None:
        """Isolation lasts from one check into the next, so that a thread left running finds no key in between."""
        self.traffic = None
        self._model.close()
        if check is None:
            self._end_isolation()
            return
        self._current, self._began = (item, check), time.monotonic()
        if self.access and check.live:
            self._model.enter_context(using_model(self.access.model))
        elif (self.access or item.config.option.replay) and find_model(chosen_model()) is None:
            self._model.enter_context(using_model(DEFAULT_MODEL))
        if self.access and not self._live_api:
            from dojo.api.live import LiveApi

            # Built before isolation hides the proxy settings.
            self._live_api = self._resources.enter_context(closing(LiveApi(self.access, self._waiting)))
        if not self._isolation:
            isolation = isolated(
                lambda: self.open_traffic().connection, self._is_live, off_the_clock, self._missing.append
            )
            self._isolation = ExitStack()
            with suppress(MissingName):
                self._isolation.enter_context(isolation)
        self._stop_if_name_is_missing()

    @pytest.hookimpl(tryfirst=True, specname="pytest_runtest_makereport")
    def pytest_stop_before_blaming_the_learner(self) -> None:
        self._stop_if_name_is_missing()

    def _stop_if_name_is_missing(self) -> None:
        if self._missing:
            pytest.exit(str(self._missing[0]), pytest.ExitCode.USAGE_ERROR)

    def require_features(self, check: Check) -> None:
        """Raise `NotRun` if the server lacks what the check needs. Each feature is tried only once."""
        if not (self._is_live() and self._live_api and not self._live_api.access.is_real):
            return
        with off_the_clock():
            from anthropic import AnthropicError

            from dojo.api.connection import Connection
            from dojo.api.features import lacking, offers
            from dojo.api.outages import outage

            trial = Connection(self._live_api, time.perf_counter, offline=False)
            for feature in check.needs:
                try:
                    if feature not in self._offered:
                        self._offered[feature] = offers(trial.client, feature) or trial.simulated
                except AnthropicError as error:
                    raise NotRun(outage(trial.exchanges[-1:]) or str(error)) from None
                if not self._offered[feature]:
                    raise NotRun(lacking(feature))

    def open_traffic(self) -> "Traffic":
        with self._lock:
            if self.traffic is None:
                assert self._current
                item, check = self._current
                expects_violation = item.get_closest_marker("expects_violation") is not None
                self.traffic = _traffic_class()(
                    self._live_api if self._is_live() else None, expects_violation, check.id.startswith("gates/")
                )
            return self.traffic

    def _is_live(self) -> bool:
        return bool(self.access and self._current and self._current[1].live)

    @contextmanager
    def _waiting(self) -> Iterator[None]:
        if not (self.access and self.access.is_free) and time.monotonic() - self._began > LIVE_WAIT_SECONDS:
            from dojo.api.errors import NotSent

            raise NotSent(
                tr(
                    "The API was too slow: the check had waited for {live_wait_seconds} minutes.",
                    live_wait_seconds=LIVE_WAIT_SECONDS // 60,
                )
            )
        with off_the_clock(), network_permitted():
            yield

    def _end_isolation(self) -> None:
        isolation, self._isolation = self._isolation, None
        if isolation:
            isolation.close()


@cache
def _traffic_class() -> "type[Traffic]":
    with off_the_clock():
        from dojo.plugin.traffic import Traffic
    return Traffic
