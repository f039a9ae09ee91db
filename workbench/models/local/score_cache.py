"""Scores that were already worked out, kept in a project's store folder."""

from collections.abc import Sequence
from hashlib import sha256
from pathlib import Path

from workbench.document.database import Database
from workbench.models.local.files import BUILD

FILE = "scores.sqlite"

_SCHEMA = "CREATE TABLE IF NOT EXISTS scores (key BLOB PRIMARY KEY, score REAL NOT NULL) WITHOUT ROWID;"


class ScoreCache(Database):
    """It holds hashes of the texts, and never the texts."""

    def __init__(self, folder: Path) -> None:
        super().__init__(folder / FILE, _SCHEMA, 1)

    def get(self, tokens: Sequence[int]) -> float | None:
        """The score of this sequence, if it is kept."""
        with self._faults():
            row = self._db.execute("SELECT score FROM scores WHERE key = ?", (_key(tokens),)).fetchone()
        return None if row is None else float(row[0])

    def put(self, tokens: Sequence[int], score: float) -> None:
        """Keeps a score."""
        with self._faults(), self._db:
            self._db.execute("INSERT OR REPLACE INTO scores VALUES (?, ?)", (_key(tokens), score))


def _key(tokens: Sequence[int]) -> bytes:
    return sha256(f"{BUILD} {list(tokens)}".encode()).digest()
