"""Runs a script in another Blender, with a profile of its own."""

import os
import subprocess
import sys

import bpy


def run_in_blender(script, folder, *arguments, **environment):
    """`script` is a path, or code. Returns what it printed."""
    if isinstance(script, str):
        (folder / "script.py").write_text(script)
        script = folder / "script.py"
    command = [sys.executable, script]
    if bpy.app.binary_path:
        command = [bpy.app.binary_path, "--background", "--python-exit-code", "1", "--python", script, "--"]
    (folder / "profile").mkdir(exist_ok=True)
    environment = os.environ | {"BLENDER_USER_RESOURCES": str(folder / "profile")} | environment
    done = subprocess.run(
        [*command, *arguments], cwd=folder, env=environment, capture_output=True, text=True, timeout=300
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout
