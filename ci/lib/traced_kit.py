"""Runs agentic-ard-kit's registry so that it logs a traceback for each 500.

On its own it logs only the exception, which does not tell two places apart.
"""

import sys
import traceback

from ard_kit import registry


def traced(message: str, file: object = None) -> None:
    # One write, so that the lines of two threads do not mix.
    trace = traceback.format_exc() if "internal error" in message else ""
    sys.stderr.write(f"{message}\n{trace}")


registry.print = traced
sys.exit(registry.main())
