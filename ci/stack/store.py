"""What the processes share: a log of changes to entries, and values that expire."""

import json
import math
import secrets
import sqlite3
import time
from pathlib import Path
from typing import Any

from .entries import Json

SCHEMA = """
PRAGMA journal_mode = WAL;
PRAGMA synchronous = OFF;
CREATE TABLE IF NOT EXISTS changes (revision INTEGER PRIMARY KEY, at, identifier, body);
CREATE TABLE IF NOT EXISTS cache (key PRIMARY KEY, expires, value);
"""


class Store:
    def __init__(self, folder: Path) -> None:
        self.db = sqlite3.connect(
            folder / "registry.db", timeout=30, check_same_thread=False
        )
        self.db.executescript(SCHEMA)

    def write(self, changes: dict[str, Json | None]) -> None:
        """Publishes entries by identifier, all at once. None removes one."""
        now = time.time()
        with self.db:
            self.db.executemany(
                "INSERT INTO changes VALUES (NULL, ?, ?, ?)",
                [
                    (now, identifier, json.dumps(body))
                    for identifier, body in changes.items()
                ],
            )

    def changes(self, after: int) -> list[tuple[int, float, str, str]]:
        sql = "SELECT * FROM changes WHERE revision > ? ORDER BY revision"
        return self.db.execute(sql, [after]).fetchall()

    def body(self, revision: int) -> Any:
        sql = "SELECT body FROM changes WHERE revision = ?"
        return json.loads(self.db.execute(sql, [revision]).fetchone()[0])

    def keep(self, kind: str, value: Any, seconds: float) -> str:
        """Keeps a value under a new random key, for ever if `seconds` is 0."""
        key, now = secrets.token_hex(16), time.time()
        row = (kind + key, now + (seconds or math.inf), json.dumps(value))
        with self.db:
            self.db.execute("DELETE FROM cache WHERE expires < ?", [now])
            self.db.execute("INSERT INTO cache VALUES (?, ?, ?)", row)
        return key

    def kept(self, kind: str, key: str) -> Any:
        sql = "SELECT value FROM cache WHERE key = ? AND expires >= ?"
        row = (
            key.isascii() and self.db.execute(sql, [kind + key, time.time()]).fetchone()
        )
        return json.loads(row[0]) if row else None
