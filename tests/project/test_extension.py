"""The add-on as a package: its manifest, its life cycle, its zip and its wheel."""

import importlib
import re
import shutil
import subprocess
import sys
import tomllib
import zipfile
from pathlib import Path

import bpy
import pytest

import checkout
import fetch_wheels
from support import internal
from support.build import bake, wall_at
from support.processes import run_in_blender
from support.rebound import WALL_X, rebounder, rebounds
from support.shots import read_report
from support.source import MANIFEST, SOURCES

BAKE_A_REBOUND = """
bpy.ops.wm.read_homefile(use_empty=True)
bpy.ops.mesh.primitive_cube_add(location=(7, 0, 0))
wall = bpy.context.object
bpy.ops.mesh.primitive_uv_sphere_add()
wall.select_set(True)
bpy.ops.carom.bake()
bpy.context.scene.frame_set(19)
print("x =", round(bpy.context.object.location.x, 4))
"""
READ_A_TUNE = """
from bl_ext.user_default.carom.scene.music.tune import read_tune
import sys
sys.path.sort(key=lambda folder: "extensions" not in folder)  # ahead of the mido that the tests have
import mido
mido.MidiFile(tracks=[[mido.Message("note_on", time=480)]]).save("tune.mid")
bpy.context.object.carom.tune_filepath = "tune.mid"
print("note on", read_tune(bpy.context.object, bpy.context.scene, 1)[0].frame, "mido in", mido.__file__)
"""

needs_the_wheel = pytest.mark.skipif(bool(bpy.app.binary_path), reason="needs a Python that can import bpy")


def test_the_manifest_and_the_wheel_agree_on_the_version():
    assert tomllib.loads((checkout.ROOT / "pyproject.toml").read_text())["project"]["version"] == MANIFEST["version"]


def test_the_manifest_has_what_the_extension_platform_asks_for():
    """Run outside the application, Blender's own validation accepts any tag."""
    assert set(MANIFEST["tags"]) <= set(importlib.import_module("_bpy_internal.extensions.tags").addons)
    assert MANIFEST["license"] == ["SPDX:GPL-3.0-or-later"]
    assert (checkout.ROOT / "LICENSE").read_text().split()[:6] == [
        "GNU",
        "GENERAL",
        "PUBLIC",
        "LICENSE",
        "Version",
        "3,",
    ]
    assert list(MANIFEST["permissions"]) == ["files"]


def test_all_that_name_the_wheels_agree_on_their_versions():
    pins = re.findall(r"^(\w+)==(\S+) --hash=sha256:", fetch_wheels.PINS.read_text(), re.MULTILINE)
    assert MANIFEST["wheels"] == [f"./wheels/{name}-{version}-py3-none-any.whl" for name, version in pins]
    mido = dict(pins)["mido"]
    assert f"mido=={mido}" in (checkout.ROOT / "tools/requirements/test.txt").read_text().split()
    assert tomllib.loads((checkout.ROOT / "pyproject.toml").read_text())["project"]["dependencies"] == [f"mido~={mido}"]


def handlers():
    kinds = [kind for name in dir(bpy.app.handlers) if isinstance(kind := getattr(bpy.app.handlers, name), list)]
    return [handler for kind in kinds for handler in kind if handler.__module__.startswith(checkout.MODULE)]


def test_disabling_leaves_nothing_and_loses_nothing():
    shot = rebounder()
    bake(shot, wall_at(WALL_X))
    bpy.context.window_manager.carom_preview = True
    internal("operators.staleness").what_has_changed(bpy.context, shot)
    assert len({handler.__module__ for handler in handlers()}) >= 3
    checkout.disable()
    try:
        assert not handlers()
        assert not [name for name in dir(bpy.context.window_manager) if name.startswith("carom")]
        assert not hasattr(shot, "carom") and not hasattr(shot, "carom_collider")
        assert not bpy.utils.preset_find("Marble", "carom/ball")
        assert not [name for name in dir(bpy.types) if name.startswith("CAROM_")]
        assert rebounds(shot)
    finally:
        checkout.enable()
    assert (shot.carom.speed, len(shot.carom.events())) == (2, 1)


@pytest.mark.slow
def test_reloading_renews_every_module(tmp_path):
    code = f"""
import importlib, sys
import bpy
sys.path.insert(0, {str(checkout.ROOT / "tools")!r})
import checkout
checkout.enable()
def classes():
    modules = [module for name, module in sys.modules.items() if name.startswith(checkout.MODULE + ".")]
    found = [value for module in modules for value in vars(module).values() if isinstance(value, type)]
    return {{cls for cls in found if cls.__module__.startswith(checkout.MODULE)}}
old = classes()
checkout.disable()
importlib.reload(sys.modules[checkout.MODULE])
checkout.enable()
print("stale:", len(old & classes()), "renewed:", len(classes()) == len(old) > 20)
{BAKE_A_REBOUND}
"""
    output = run_in_blender(code, tmp_path)
    assert "stale: 0 renewed: True" in output and "x = 2.5" in output


@pytest.mark.slow
def test_the_zip_holds_only_the_add_on_and_works_in_a_clean_profile_without_changing_its_folder(tmp_path):
    archive = importlib.import_module("build_zip").build(tmp_path)
    assert archive.name == f"carom-{MANIFEST['version']}.zip"
    expected = {
        path.relative_to(checkout.ROOT).as_posix() for path in (*SOURCES, *(checkout.ROOT / "presets").rglob("*.py"))
    }
    files = {name for name in zipfile.ZipFile(archive).namelist() if not name.endswith("/")}
    expected |= {name.removeprefix("./") for name in MANIFEST["wheels"]}
    assert files == expected | {"__init__.py", "blender_manifest.toml", "LICENSE"}
    arguments = f"filepath={str(archive)!r}, repo='user_default', enable_on_install=True"
    install = f"bpy.ops.extensions.package_install_files({arguments})"
    save = "bpy.ops.carom.add_preset(name='Mine'); bpy.ops.carom.export_events(filepath='events.csv')"
    output = run_in_blender(f"import bpy\n{install}\n{BAKE_A_REBOUND}\n{save}\n{READ_A_TUNE}", tmp_path)
    assert "x = 2.5" in output and "note on 13.0" in output and f"mido in {tmp_path / 'profile/extensions'}" in output
    # An add-on's folder may be read-only, and an update replaces it.
    folder = tmp_path / "profile/extensions/user_default/carom"
    installed = [path for path in folder.rglob("*") if path.is_file() and path.suffix != ".pyc"]
    with zipfile.ZipFile(archive) as packed:
        assert {path.relative_to(folder).as_posix(): path.read_bytes() for path in installed} == {
            name: packed.read(name) for name in files
        }


@needs_the_wheel
def test_blender_validates_the_zip_and_its_own_tool_would_pack_the_same_files(tmp_path):
    archive, theirs = importlib.import_module("build_zip").build(tmp_path), tmp_path / "theirs.zip"
    tool = [sys.executable, Path(bpy.utils.system_resource("SCRIPTS")) / "addons_core/bl_pkg/cli/blender_ext.py"]
    subprocess.run([*tool, "validate", archive], check=True)
    subprocess.run([*tool, "build", "--source-dir", checkout.ROOT, "--output-filepath", theirs], check=True)
    ours, theirs = (
        sorted(name for name in zipfile.ZipFile(each).namelist() if name[-1] != "/") for each in (archive, theirs)
    )
    assert ours == theirs


@pytest.mark.slow
@needs_the_wheel
def test_pip_installs_a_package_that_registers(tmp_path):
    source = tmp_path / "source"
    shutil.copytree(checkout.ROOT, source, ignore=shutil.ignore_patterns(".*", "build", "dist", "wheels", "*.egg-info"))
    pip = [sys.executable, "-m", "pip", "install", "--quiet", "--no-build-isolation", "--no-index"]
    subprocess.run(
        [*pip, "--find-links", fetch_wheels.fetch()[0].parent, "--target", tmp_path / "site", source], check=True
    )
    assert (tmp_path / "site/mido").is_dir()
    has_presets = "assert bpy.utils.preset_find('Marble', 'carom/ball')"
    code = f"import carom\ncarom.register()\nimport bpy\n{has_presets}\n{BAKE_A_REBOUND}"
    save = f"bpy.ops.wm.save_as_mainfile(filepath={str(tmp_path / 'shot.blend')!r})"
    assert "x = 2.5" in run_in_blender(code + save, tmp_path, PYTHONPATH=str(tmp_path / "site"))
    command = [sys.executable, "-m", "carom", "bake", tmp_path / "shot.blend", "--output", tmp_path / "baked.blend"]
    command += ["--report", tmp_path / "report.json"]
    assert subprocess.run(command, cwd=tmp_path / "site", timeout=120).returncode == 0
    assert (tmp_path / "baked.blend").is_file() and read_report(tmp_path / "report.json")["carom"] == MANIFEST[
        "version"
    ]
    assert subprocess.run([*command, "--object", "Nobody"], cwd=tmp_path / "site", timeout=120).returncode == 1
