"""The spending cap, kept in a locked file so that every process of a run shares it.

A request reserves the most that it can cost before it is sent, and is settled once its usage is known.
So requests in flight cannot pass the cap together, and a process that dies leaves its reservation charged.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from dojo.files import read_json, write_json

FORMAT = 1


@dataclass(frozen=True)
class Ledger:
    path: Path

    @classmethod
    def create(cls, path: Path, max_usd: float) -> Self:
        write_json(path, {"format": FORMAT, "max_usd": max_usd, "spent": 0.0})
        return cls(path)

    @property
    def max_usd(self) -> float:
        with self._account() as account:
            return account["max_usd"]

    @property
    def spent(self) -> float:
        """US dollars, with the reservations that are not settled."""
        with self._account() as account:
            return max(0.0, account["spent"])

    def reserve(self, usd: float) -> bool:
        """False, with nothing reserved, if that could pass the cap."""
        with self._account() as account:
            if account["spent"] + usd > account["max_usd"] or not account["max_usd"]:
                return False
            write_json(self.path, account | {"spent": account["spent"] + usd})
        return True

    def settle(self, reserved: float, usd: float) -> None:
        with self._account() as account:
            write_json(self.path, account | {"spent": account["spent"] - reserved + usd})

    @contextmanager
    def _account(self) -> Iterator[dict[str, float]]:
        from filelock import FileLock

        with FileLock(self.path.with_suffix(".lock")):
            yield read_json(self.path)
