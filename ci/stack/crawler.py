"""Stands in for a crawler: makes up other sites' entries, half of them like what is there."""

import random
import secrets
from collections import Counter
from collections.abc import Iterable

from .entries import NS, Json
from .index import Index, words

SUBJECTS = [
    "invoice",
    "payroll",
    "weather",
    "travel",
    "calendar",
    "parcel",
    "recipe",
    "contract",
]
ACTIONS = [
    "find",
    "check",
    "book",
    "track",
    "report",
    "translate",
    "schedule",
    "summarise",
]
TYPES = ["application/mcp-server-card+json", "application/a2a-agent-card+json"]


def common(groups: Iterable[Iterable[str]], least: float) -> list[str]:
    counts = Counter(value for group in groups for value in group)
    return [value for value, count in counts.items() if count >= least]


class Crawler:
    def __init__(self, index: Index, domain: str | None) -> None:
        self.index, self.domain = index, domain or "example"
        self.own: set[str] = set()
        self.loaded: set[str] = set()
        self.words, self.tags, self.types = SUBJECTS, SUBJECTS, TYPES

    def learn(self) -> None:
        """Finds the words, tags and types that a tenth of the loaded entries have."""
        self.index.catch_up()
        loaded = self.index.entries.keys() - self.own
        if loaded == self.loaded:
            return
        self.loaded = loaded
        entries, least = [self.index.entries[name] for name in loaded], len(loaded) / 10
        self.words = (
            common((words(entry.text()) for entry in entries), least) or SUBJECTS
        )
        self.tags = (
            common((entry.values([NS + "tags"]) for entry in entries), least)
            or SUBJECTS
        )
        self.types = common(([entry.body["type"]] for entry in entries), least) or TYPES

    def invent(self) -> Json:
        alike = random.random() < 0.5
        subject, action = random.choice(SUBJECTS), random.choice(ACTIONS)
        topic = " ".join(random.choices(self.words if alike else SUBJECTS, k=3))
        site, name = f"site{random.randrange(12)}.{self.domain}", secrets.token_hex(4)
        return {
            "identifier": f"urn:air:{site}:{subject}-{name}",
            "displayName": f"{subject.title()} {name}",
            "type": random.choice(self.types if alike else TYPES),
            "url": f"https://{site}/{name}.json",
            "description": f"Can {action} {topic}.",
            "representativeQueries": [f"{action} my {subject}", f"{action} {topic}"],
            "tags": sorted({subject, random.choice(self.tags if alike else ACTIONS)}),
            "capabilities": [f"{subject.title()}Tool"],
            "version": f"1.{random.randrange(4)}.0",
        }

    def take_in(self, count: int) -> None:
        self.learn()
        bodies = [self.invent() for _ in range(count)]
        self.own.update(body["identifier"] for body in bodies)
        self.index.store.write({body["identifier"]: body for body in bodies})
