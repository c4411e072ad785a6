"""Builds and validates carom-VERSION.zip with Blender's own extension tool.

python tools/build_zip.py FOLDER
"""

import subprocess
import sys
import tomllib
from pathlib import Path

import bpy

ROOT = Path(__file__).resolve().parents[1]


def build(folder: Path) -> Path:
    version = tomllib.loads((ROOT / "blender_manifest.toml").read_text())["version"]
    archive = folder.resolve() / f"carom-{version}.zip"
    folder.mkdir(parents=True, exist_ok=True)
    tool = [sys.executable, Path(bpy.utils.system_resource("SCRIPTS")) / "addons_core/bl_pkg/cli/blender_ext.py"]
    subprocess.run([*tool, "build", "--source-dir", ROOT, "--output-filepath", archive], check=True)
    subprocess.run([*tool, "validate", archive], check=True)
    return archive


if __name__ == "__main__":
    build(Path(sys.argv[1]))
