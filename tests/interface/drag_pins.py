"""Pins impacts by a click and by a button, and drags one with simulated input: `make test-ui`."""

import sys
from pathlib import Path

import bpy
from mathutils import Euler, Vector

sys.path.insert(0, str(Path(__file__).parent))
from driving import (
    PREVIEW_ROW,
    add_block,
    ball,
    install,
    is_running,
    on_screen,
    pause,
    photograph,
    picture,
    press,
    run,
    select,
    send,
    settle,
    tap,
    toggle,
    view,
)

# In pixels below the sidebar's top, while the panels above are closed: the first of the buttons beside the list.
PIN_ALL_ROW = 385


def pins():
    return ball().carom.pins


def are_met():
    return [pin.is_met for pin in picture().pins]


def set_up():
    yield from install()
    add_block("Floor", (3, 0, -0.1), (12, 7, 0.2))
    bpy.ops.mesh.primitive_uv_sphere_add(radius=0.12, location=(0, 0, 2))
    bpy.context.view_layer.objects.active.name = "Ball"
    settings, bpy.context.scene.frame_end = ball().carom, 120
    settings.enabled, settings.mode, settings.restitution, settings.speed = True, "ROLL", 0.85, 2
    select(ball(), *bpy.data.objects)
    space = view().data
    space.view_rotation, space.view_distance, space.view_location = (
        Euler((1.0, 0, 0.3)).to_quaternion(),
        10,
        (4.4, 0.3, 0),
    )
    bpy.ops.ed.undo_push()
    yield from pause()
    yield from press("LEFTMOUSE", across=0.2, down=PREVIEW_ROW)
    yield from toggle("Motion", "Colliders")


def take(place):
    x, y = on_screen(place)
    for offset in (2, 0):
        yield from send("MOUSEMOVE", "NOTHING", x + offset, y)
    yield from send("LEFTMOUSE", "PRESS", x, y)
    assert is_running("drag_pin"), "it was not picked up"


def pinning():
    landings = picture().centres.copy()
    yield from take(landings[1])
    yield from send("LEFTMOUSE", "RELEASE", *on_screen(landings[1]))
    assert [pin.kind for pin in pins()] == ["IMPACT"] and (
        pins()[0].target.location - Vector(landings[1])
    ).length < 1e-5
    assert bpy.context.view_layer.objects.active == ball(), "the click selected something"
    bpy.context.scene.frame_set(round(picture().impact_frames[4]) + 1)
    yield from photograph("one_pin")
    yield from press("LEFTMOUSE", across=0.85, down=PIN_ALL_ROW)
    yield from settle()
    assert [round(pin.frame, 3) for pin in pins()] == [round(frame, 3) for frame in picture().impact_frames[:5]]
    assert are_met() == [True] * 5 and (picture().centres[:5] == landings[:5]).all(), "pinning changed the path"


def dragging():
    before = picture().centres.copy()
    wanted = Vector(before[2]) + Vector((0.05, -0.25, 0))
    yield from take(before[2])
    for share in (0.4, 1):
        yield from send("MOUSEMOVE", "NOTHING", *on_screen(Vector(before[2]).lerp(wanted, share)))
        assert are_met() == [True] * 5, "the path did not follow, or another pin let go"
    yield from photograph("pins")
    yield from send("LEFTMOUSE", "RELEASE", *on_screen(wanted))
    assert (Vector(picture().centres[2]) - wanted).length < 0.03 and abs(picture().centres[2, 2] - 0.12) < 1e-4
    assert abs(picture().centres[[0, 1, 3, 4]] - before[[0, 1, 3, 4]]).max() < 1e-3

    frame, (x, y) = pins()[2].frame, on_screen(pins()[2].target.location)
    yield from take(pins()[2].target.location)
    yield from send("MOUSEMOVE", "NOTHING", x + 20, y, ctrl=True)
    yield from send("LEFTMOUSE", "RELEASE", x + 20, y)
    assert abs(picture().impact_frames[2] - frame - 1) < 1e-3 and are_met() == [True] * 5, "it did not move in time"
    yield from tap("Z", x, y - 200, ctrl=True)
    yield from settle()
    assert pins()[2].frame == frame and are_met() == [True] * 5, "a drag is not one undo step"


def overreaching():
    place, nudges = pins()[2].target.location.copy(), ball().carom.nudges_json
    far = on_screen(place + Vector((0, -2.5, 0)))
    yield from take(place)
    yield from send("MOUSEMOVE", "NOTHING", *far)
    yield from photograph("out_of_reach")
    assert are_met() == [True, True, False, True, True]
    yield from send("ESC", "PRESS", *far)
    yield from send("LEFTMOUSE", "RELEASE", *far)
    assert pins()[2].target.location == place and ball().carom.nudges_json == nudges, "Esc did not take the drag back"

    yield from take(place)
    yield from send("MOUSEMOVE", "NOTHING", *far)
    yield from send("LEFTMOUSE", "RELEASE", *far)
    while is_running("solve_aim"):
        yield 0.5
    yield from photograph("left_out_of_reach")
    assert not are_met()[2] and ball().carom.nudges_json == nudges
    # The first key only closes the error's pop-up.
    yield from tap("ESC", *far)
    yield from tap("Z", *far, ctrl=True)


def baking():
    yield from press("LEFTMOUSE")
    for pin in pins():
        bpy.context.scene.frame_set(int(pin.frame), subframe=pin.frame % 1)
        assert (ball().location - pin.target.location).length < 1e-3, "the bake misses a pin"
    hold = pins().add()
    hold.kind, hold.frame, hold.end_frame, hold.target, ball().carom.active_pin = "HOLD", 116, 118, pins()[0].target, 5
    yield from photograph("hold_pin")


def steps():
    for part in (set_up, pinning, dragging, overreaching, baking):
        yield from part()


run(steps())
