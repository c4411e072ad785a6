"""The Figure quick start, and the Motion panel of a body that walks: `make test-ui`."""

import sys
from pathlib import Path

import bpy

sys.path.insert(0, str(Path(__file__).parent))
from driving import install_in_factory_scene, photograph, press, run

# In pixels below the sidebar's top.
TAB_ROW, FIGURE_ROW = 168, 160


def steps():
    yield from install_in_factory_scene()
    cube = bpy.data.objects["Cube"]
    cube.scale = 0.25, 0.15, 0.875
    for frame, place in ((1, (0, 0, 1)), (60, (3, 0, 1)), (120, (3, 3, 1))):
        cube.location = place
        cube.keyframe_insert("location", frame=frame)
    yield from press("LEFTMOUSE", across=0.96, down=TAB_ROW)
    yield from photograph("figure_start")
    yield from press("LEFTMOUSE", down=FIGURE_ROW)
    assert cube.carom.walks(), "the quick start made no figure"
    yield from press("LEFTMOUSE")
    yield from photograph("figure")
    bpy.context.scene.frame_set(120)
    assert abs(cube["carom_distance"] - 6) < 0.01, "it did not walk its route"


run(steps())
