"""The stack's command line. Each trait of production is a number, and 0 turns it off."""

import argparse
from dataclasses import dataclass
from pathlib import Path

BUGS = (
    "filter-values-anded",
    "filter-key-ignored",
    "filter-match-lost",
    "paging-skips",
)
TRAITS: dict[str, tuple[float, str]] = {
    "top": (50, "take this many of the best matches, and filter afterwards"),
    "wobble": (3.0, "move each score by up to this many percent"),
    "lag": (1.5, "the second replica sees a change this many seconds late"),
    "arrivals": (4.0, "take in this many entries of other sites a second"),
    "page_life": (5.0, "a page token lasts this many seconds"),
    "flaky": (2.5, "this many percent of requests get 502, 503, 504 or no answer"),
    "rate": (150, "answer 429 above this many requests a second"),
}


@dataclass(frozen=True)
class Settings:
    folder: Path
    port: int
    plain: bool
    domain: str | None
    bearer_life: float
    bug: str | None
    top: int
    wobble: float
    lag: float
    arrivals: float
    page_life: float
    flaky: float
    rate: int


def parse() -> Settings:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add(
        "folder", type=Path, help="a new folder for the database, certificates and logs"
    )
    add("--port", type=int, default=0, help="the gateway's port on 127.0.0.1")
    add("--plain", action="store_true", help="serve HTTP/1.1 without TLS")
    add("--domain", help="take only entries whose publisher is at or under this name")
    add(
        "--bearer-life", type=float, default=0, help="require tokens of so many seconds"
    )
    add("--bug", choices=BUGS)
    add(
        "--calm",
        action="store_true",
        help="turn off each trait below that is not given",
    )
    for name, (default, text) in TRAITS.items():
        add(
            "--" + name.replace("_", "-"),
            type=type(default),
            help=f"{text} ({default})",
        )
    given = vars(parser.parse_args())
    calm = given.pop("calm")
    for name, (default, _) in TRAITS.items():
        if given[name] is None:
            given[name] = 0 if calm else default
    return Settings(**given)
