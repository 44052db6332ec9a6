"""One replica's copy of the entries, in a full-text index that follows the shared log."""

import json
import random
import re
import sqlite3
import time

from .entries import Entry
from .store import Store

STOP_WORDS = {
    "a",
    "an",
    "and",
    "for",
    "i",
    "in",
    "is",
    "me",
    "my",
    "of",
    "on",
    "the",
    "to",
}


def words(text: str) -> list[str]:
    found = dict.fromkeys(re.findall(r"[^\W_]+", text.lower()))
    return [word for word in found if word not in STOP_WORDS]


class Index:
    def __init__(self, store: Store, lag: float) -> None:
        self.store, self.lag = store, lag
        self.revision = 0
        self.entries: dict[str, Entry] = {}
        self.db = sqlite3.connect(":memory:", autocommit=True, check_same_thread=False)
        self.db.execute(
            "CREATE VIRTUAL TABLE texts USING fts5(identifier UNINDEXED, text, tokenize = porter)"
        )

    def catch_up(self) -> None:
        horizon = time.time() - self.lag
        for revision, at, identifier, text in self.store.changes(self.revision):
            if at > horizon:
                break
            self.revision = revision
            if old := self.entries.pop(identifier, None):
                self.db.execute("DELETE FROM texts WHERE rowid = ?", [old.revision])
            if body := json.loads(text):
                entry = Entry(revision, old.created if old else at, body)
                self.entries[identifier] = entry
                self.db.execute(
                    "INSERT INTO texts (rowid, identifier, text) VALUES (?, ?, ?)",
                    [revision, identifier, " ".join(words(entry.text()))],
                )

    def rank(self, text: str, top: int, wobble: float) -> list[tuple[Entry, int]]:
        """Gives the best matches by BM25, each with a score relative to the first."""
        match = " OR ".join(f'"{word}"' for word in words(text)[:64])
        if not match:
            return []
        sql = "SELECT -bm25(texts), identifier FROM texts WHERE texts MATCH ?"
        hits = [
            (score * (1 + random.uniform(-wobble, wobble) / 100), identifier)
            for score, identifier in self.db.execute(sql, [match])
        ]
        hits.sort(reverse=True)
        return [
            (self.entries[identifier], round(100 * score / hits[0][0]))
            for score, identifier in hits[: top or None]
        ]
