"""A scene with some of everything that a bake reads or writes, and what artists do to it."""

import bpy

from . import internal
from .build import add, ball, block, choose, collection, gliding, ground, key, launch, primitive, scene, wall_at
from .outputs import click_file
from .playback import show

HAS_AUDIO = bpy.app.build_options.audaspace
OUTPUTS = dict.fromkeys(("use_pulse", "use_flash", "use_squash", "use_markers", "use_points", "use_path"), True)
#: What differs between two bakes with the same result.
TOKENS = ("outputs_json", "carom_outputs")


def named(name):
    return bpy.data.objects[name]


def with_outputs(folder):
    return OUTPUTS | ({"use_sound": True, "sound_path": click_file(folder)} if HAS_AUDIO else {})


def busy_scene(folder):
    """The bodies Ball and Camera are selected, and not yet baked. There are unkeyed edits."""
    scene().frame_end = 20
    paddle, hidden, floor = gliding(block((3, 0, 1), (0.2, 4, 4)), (-1, 0, 0)), wall_at(-1), ground()
    colliders = collection("Set", paddle, hidden, floor)
    paddle.name, hidden.hide_viewport = "Paddle", True
    floor.hide_set(True)
    shared = {"collider_source": "COLLECTION", "collider_collection": colliders}
    body = primitive("ico_sphere", radius=0.25, subdivisions=1)
    body.name, body.parent = "Ball", gliding(add("Parent"), (0, 0.5, 0))
    key(body, "location", {-5: (0, 0, 2), 6: (0, 0, 0.5), 12: (1, 1, 1), 30: (2, 0, 1)}, "BEZIER")
    key(body, "color", {1: (1, 0, 0, 1), 9: (0, 1, 0, 1)})
    launch(body, (9, 0, -3), mode="ROLL", use_scene_range=False, frame_start=3, frame_end=18, **shared)
    launch(body, (9, 0, -3), use_rigid_body=True, use_hide=True, **with_outputs(folder))
    body.carom.aim_target = add("Target", location=(1, 0.3, 1))
    camera = ball(mode="FOLLOW", **shared)
    camera.name = "Camera"
    key(camera, "location", {1: (0, 1.5, 1), 10: (4, 1.5, 1), 25: (0, 1.5, 1)})
    scene().timeline_markers.new("Mine", frame=5)
    show(7.5)
    body.color[2], body.parent.delta_location.z = 0.5, 0.1
    choose(body, camera)
    return body, camera


def out_of_date(body):
    return internal("scene.staleness.bake_inputs").Inputs(scene(), bpy.context.view_layer).changes(body)


def save(path):
    bpy.ops.wm.save_as_mainfile(filepath=str(path), copy=True)
    return path


def reopen(path):
    bpy.ops.wm.open_mainfile(filepath=str(save(path)))


def bring(path, *names, kind="Object", how="append"):
    """As File > Append or Link does. Returns the new objects."""
    known = set(bpy.data.objects)
    getattr(bpy.ops.wm, how)(directory=f"{path}/{kind}/", files=[{"name": name} for name in names])
    return sorted(set(bpy.data.objects) - known, key=lambda obj: obj.name)
