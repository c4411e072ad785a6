"""Exports shot.blend in both formats, and saves what Blender imports from each as glb.blend and fbx.blend.

The last argument is the operator's options, as JSON. It needs a process of its own: glTF crashes the 4.2 wheel at exit.
"""

import json
import os
import sys
from pathlib import Path

import bpy

sys.path.extend(str(Path(__file__).resolve().parents[1] / folder) for folder in ("tests", "tools"))
import checkout
from support.shots import load, save
from support.snapshot import differences, snapshot


def main(options):
    checkout.enable()
    load("shot.blend")
    before, render = snapshot(), bpy.context.scene.render
    rate = round(render.fps / render.fps_base)
    for suffix in ("glb", "fbx"):
        assert bpy.ops.carom.export_motion(filepath=f"shot.{suffix}", **options) == {"FINISHED"}
        assert not differences(before), differences(before)
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    bpy.context.scene.render.fps = rate  # glTF has only seconds
    bpy.ops.import_scene.gltf(filepath=os.path.abspath("shot.glb"), disable_bone_shape=True)
    save("glb.blend")
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    bpy.ops.import_scene.fbx(filepath=os.path.abspath("shot.fbx"), anim_offset=0)
    save("fbx.blend")


if __name__ == "__main__":
    main(json.loads(sys.argv[-1]))
    sys.stdout.flush()
    os._exit(0)
