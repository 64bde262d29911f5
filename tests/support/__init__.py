"""What several test files share."""

from pathlib import Path

SAMPLES = Path(__file__).parent.parent / "samples"
RELEASED = SAMPLES / "released"
