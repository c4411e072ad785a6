"""Packs carom-VERSION.zip with its wheels. It needs no Blender: the tests have Blender validate and install the result.

python tools/build_zip.py FOLDER
"""

import sys
import tomllib
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

from fetch_wheels import ROOT, fetch

_FILES = ("blender_manifest.toml", "LICENSE", "__init__.py")
_FOLDERS = ("operators", "physics", "presets", "scene", "ui")


def build(folder: Path) -> Path:
    version = tomllib.loads((ROOT / "blender_manifest.toml").read_text())["version"]
    archive = folder.resolve() / f"carom-{version}.zip"
    wheels = fetch()
    folder.mkdir(parents=True, exist_ok=True)
    modules = (path for name in _FOLDERS for path in (ROOT / name).rglob("[!.]*.py"))
    with ZipFile(archive, "w", ZIP_DEFLATED, strict_timestamps=False) as packed:
        for path in (*(ROOT / name for name in _FILES), *sorted(modules), *wheels):
            packed.write(path, path.relative_to(ROOT))
    return archive


if __name__ == "__main__":
    print(f"Wrote {build(Path(sys.argv[1]))}")
