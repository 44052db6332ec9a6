"""Checks one manifest file with ard-sdk, and exits with 1 if it is invalid."""

import sys
from pathlib import Path

from ard.catalog.manifest import Manifest
from ard.validation import Profile, validate

model, errors = Manifest.parse_lenient(Path(sys.argv[1]).read_bytes())
sys.exit(model is None or bool(errors) or not validate(model, Profile.PUBLISH).ok)
