"""Runs the tests in the Blender application, with the pytest that `make test-app` installs.

blender --background --factory-startup --python tools/pytest_in_blender.py -- [pytest's arguments]
"""

import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / ".venv/app/packages"))

import pytest

sys.exit(int(pytest.main(sys.argv[sys.argv.index("--") + 1 :] if "--" in sys.argv else [])))
