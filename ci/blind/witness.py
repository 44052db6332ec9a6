"""The table of witnesses: for each bug, a scenario and its two outcomes."""

from collections.abc import Callable
from typing import Any, NamedTuple

from rig import Rig

Scenario = Callable[[Rig], Any]

ONE = {"x": "https://one.example/ns#"}
TWO = {"x": "https://two.example/ns#"}


class Witness(NamedTuple):
    """What a scenario observes without its bug, and with it."""

    scenario: Scenario
    clean: Any
    buggy: Any


WITNESSES: dict[str, Witness] = {}


def witness(clean: Any, buggy: Any) -> Callable[[Scenario], Scenario]:
    """Register a scenario for the bug that it is named after."""

    def register(scenario: Scenario) -> Scenario:
        WITNESSES[scenario.__name__.replace("_", "-")] = Witness(scenario, clean, buggy)
        return scenario

    return register
