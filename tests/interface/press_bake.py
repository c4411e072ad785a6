"""Installs the zip in the Blender application and uses the sidebar with simulated input: `make test-ui`."""

import sys
from pathlib import Path

import bpy

sys.path.insert(0, str(Path(__file__).parent))
from driving import STATUS_ROWS, ball, install, is_running, photograph, press, run, toggle, window

# In pixels below the sidebar's top, for a Roll body: the preset menu, an entry, its offer, and the list of colliders.
PRESET_ROW, BASKETBALL_ROW, REAL_SIZE_ROW, COLLIDERS_ROW = 350, 82, 372, 508


def set_up():
    yield from install()
    yield from photograph("nothing_selected")
    bpy.ops.mesh.primitive_cube_add(size=6)
    room = bpy.context.view_layer.objects.active
    room.name, room.display_type = "Room", "WIRE"
    bpy.ops.mesh.primitive_monkey_add(location=(0, 1, -2))
    monkey = bpy.context.view_layer.objects.active
    monkey.modifiers.new("Subdivision", "SUBSURF")
    bpy.ops.mesh.primitive_uv_sphere_add(radius=0.3, location=(0, -1, 1))
    bpy.context.view_layer.objects.active.name = "Ball"
    ball().carom.enabled, ball().carom.direction = True, (1, 0.7, -0.5)
    room.select_set(True)
    monkey.select_set(True)
    bpy.ops.ed.undo_push()
    yield from photograph("before")


def steps():
    yield from set_up()

    yield from press("LEFTMOUSE")
    impacts = len(ball().carom.events())
    assert ball().carom.enabled and impacts > 10, "Bake did nothing"
    yield from photograph("baked")
    yield from press("Z", ctrl=True)
    assert not ball().animation_data, "undo left the bake"
    yield from press("Z", ctrl=True, shift=True)
    assert len(ball().carom.events()) == impacts, "redo lost the bake"

    ball().carom.speed = 40_000
    yield from press("LEFTMOUSE")
    assert is_running("bake"), "a long bake did not hand control back"
    yield from photograph("progress")
    yield from press("ESC")
    assert not is_running("bake") and len(ball().carom.events()) == impacts, "Esc changed the bake"

    ball().carom.speed, ball().location.z = 5000, 2.9
    yield from press("LEFTMOUSE")
    while is_running("bake"):
        yield 0.5
    assert len(ball().carom.events()) > 1000, "a long bake did not finish"
    bpy.data.objects.remove(bpy.data.objects["Suzanne"])
    bpy.data.objects["Room"].select_set(False)
    yield from photograph("warnings")
    bpy.context.scene.frame_set(50)
    yield from press("LEFTMOUSE", across=0.78, down=STATUS_ROWS[2])
    assert bpy.context.scene.frame_current == 1, "the warning's button did not go to its frame"
    yield from press("LEFTMOUSE")
    yield from photograph("refused")
    yield from press("ESC")

    yield from press("LEFTMOUSE", across=0.7)
    assert not ball().animation_data and not ball().carom.events(), "Clear did nothing"
    ball().carom.mode = "SLIDE"
    yield from photograph("slide")

    bpy.ops.carom.forget_collider()
    ball().carom.collider_source = "VISIBLE"
    yield from press("LEFTMOUSE")
    yield from rolling()
    yield from following()


def rolling():
    ball().carom.use_gravity = True
    yield from photograph("walking")
    ball().carom.mode, ball().carom.speed = "ROLL", 4
    yield from press("LEFTMOUSE")
    yield from photograph("roll")
    yield from press("LEFTMOUSE", across=0.6, down=PRESET_ROW)
    yield from photograph("presets")
    yield from press("LEFTMOUSE", across=0.55, down=BASKETBALL_ROW)
    yield from press("ESC")
    assert ball().carom.inertia == "HOLLOW", "the preset menu did nothing"
    yield from press("LEFTMOUSE", across=0.5, down=REAL_SIZE_ROW)
    assert round(ball().carom.mass, 2) == 0.62, "Use Real Size and Mass did nothing"
    yield from press("LEFTMOUSE", across=0.5, down=COLLIDERS_ROW)
    yield from photograph("collider_list")
    yield from press("ESC")
    yield from toggle("Motion", "Colliders", "Target", "Advanced")
    yield from photograph("advanced")
    yield from toggle("Advanced", "Target", "Colliders", "Motion")
    bpy.context.view_layer.objects.active = bpy.data.objects["Room"]
    next(area for area in window().screen.areas if area.type == "PROPERTIES").spaces.active.context = "PHYSICS"
    yield from photograph("collider")


def following():
    """A camera's path through a wall, among a door that swings and a trigger."""
    bpy.data.batch_remove(list(bpy.data.objects))
    bpy.ops.mesh.primitive_cube_add(location=(3, 0, 0), scale=(0.1, 4, 2))
    door = bpy.context.view_layer.objects.active
    bpy.ops.mesh.primitive_cube_add(location=(0, 2, 0))
    zone = bpy.context.view_layer.objects.active
    zone.name, zone.display_type, zone.carom_collider.response = "Zone", "WIRE", "TRIGGER"
    yield from photograph("trigger")
    bpy.ops.object.camera_add()
    camera = bpy.context.view_layer.objects.active
    camera.carom.enabled, camera.carom.mode, door.name = True, "FOLLOW", "Door"
    for frame, place, turn in ((1, (0, -3, 0), 0), (100, (4, 0, 0), 0.2), (250, (-1, 3, 0), 0)):
        camera.location, door.rotation_euler.z = place, turn
        camera.keyframe_insert("location", frame=frame)
        door.keyframe_insert("rotation_euler", frame=frame)
    door.select_set(True)
    zone.select_set(True)
    bpy.context.scene.frame_set(100)
    yield from press("LEFTMOUSE")
    while is_running("bake"):
        yield 0.5
    assert camera.carom.last_bake.held_frames() and camera.location.x < 2.6, "Follow did nothing"
    assert bpy.context.scene.frame_current == 100, "sampling left another frame showing"
    yield from photograph("follow")


run(steps())
