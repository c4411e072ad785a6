"""Fetches the wheels that the manifest lists into wheels/, unless they are there already.

python tools/fetch_wheels.py
"""

import subprocess
import sys
import tomllib
from hashlib import sha256
from pathlib import Path
from tempfile import TemporaryDirectory

ROOT = Path(__file__).resolve().parents[1]
PINS = ROOT / "tools/requirements/wheels.txt"


def fetch() -> list[Path]:
    """Returns the wheels' files, each with its pinned hash."""
    wheels = [ROOT / name for name in tomllib.loads((ROOT / "blender_manifest.toml").read_text())["wheels"]]
    if all(wheel.is_file() and sha256(wheel.read_bytes()).hexdigest() in PINS.read_text() for wheel in wheels):
        return wheels
    (ROOT / "wheels").mkdir(exist_ok=True)
    # By way of another folder, so that builds which run at once never see half a file.
    with TemporaryDirectory(dir=ROOT / "wheels") as folder:
        pip = [sys.executable, "-m", "pip", "download", "--quiet", "--disable-pip-version-check"]
        subprocess.run([*pip, "--only-binary=:all:", "--require-hashes", "-r", PINS, "--dest", folder], check=True)
        for wheel in wheels:
            Path(folder, wheel.name).replace(wheel)
    return wheels


if __name__ == "__main__":
    fetch()
