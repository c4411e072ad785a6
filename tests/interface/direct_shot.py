"""Uses the preview, the gizmo, the Aim tool and the solver with simulated input: `make test-ui`."""

import math
import sys
import tempfile
from pathlib import Path

import addon_utils
import bpy
from mathutils import Euler, Vector

sys.path.insert(0, str(Path(__file__).parent))
from driving import (
    MODULE,
    PREVIEW_ROW,
    add_block,
    ball,
    in_viewport,
    install,
    internal,
    is_running,
    on_screen,
    pause,
    photograph,
    picture,
    press,
    preview,
    run,
    select,
    send,
    settle,
    tap,
    toggle,
    view,
    window,
)

# In pixels below the sidebar's top, while the panels above each are closed.
SOLVE_ROW, FLASH_ROW = 373, 379


def changed():
    with in_viewport():
        return internal("operators.staleness").what_has_changed(bpy.context, ball())


def launch():
    return (*ball().carom.direction, ball().carom.speed)


def key(name, **modifiers):
    yield from tap(name, *on_screen((0, -4, 0)), **modifiers)


def set_up():
    yield from install()
    add_block("Floor", (0, 0, -0.1), (10, 7, 0.2))
    add_block("Back", (0, 3.4, 1.25), (10, 0.2, 2.5))
    add_block("Left", (-4.9, 0, 1.25), (0.2, 7, 2.5))
    add_block("Right", (4.9, 0, 0.6), (0.2, 7, 1.2))
    add_block("Front", (0, -3.4, 0.4), (10, 0.2, 0.8))
    add_block("Crate", (0.3, -0.6, 0.7), (1.4, 2.2, 1.4))
    target = bpy.data.objects.new("Target", None)
    target.location, target.empty_display_size = (3, -1, 0.5), 0.4
    bpy.context.scene.collection.objects.link(target)
    bpy.ops.mesh.primitive_uv_sphere_add(radius=0.2, location=(-3, -1.5, 0.5))
    bpy.context.view_layer.objects.active.name = "Ball"
    ball().carom.direction, ball().carom.speed, bpy.context.scene.frame_end = (1, 1.3, 0), 9, 72
    ball().carom.enabled = True
    select(ball(), *bpy.data.objects)
    space = view().data
    space.view_rotation, space.view_distance = Euler((0.85, 0, 0.3)).to_quaternion(), 14
    space.view_location = (1.0, 0.3, 0)
    bpy.ops.ed.undo_push()


def previewing():
    yield from press("LEFTMOUSE", across=0.2, down=PREVIEW_ROW)
    assert picture().impact_count > 2 and not ball().animation_data, "the preview shows nothing, or changed the object"
    end = Vector(picture().end)
    yield from press("LEFTMOUSE")
    bpy.context.scene.frame_set(72)
    assert (ball().location - end).length < 1e-4 and not changed(), "the bake is not what the preview showed"
    bpy.context.scene.frame_set(20)
    select(ball())
    yield from pause()
    shown = picture()
    yield 1.0
    assert picture() is shown, "the preview keeps working though nothing changes"

    # The path follows a collider during its drag, with the body deselected.
    select(bpy.data.objects["Back"])
    bpy.ops.ed.undo_push()
    yield from key("G")
    yield from key("Y")
    yield from send("MOUSEMOVE", "NOTHING", *on_screen((0, -5, 0)))
    yield from settle()
    assert (Vector(picture().end) - end).length > 0.1, "the preview did not follow the drag"
    yield from tap("RET", *on_screen((0, -5, 0)))
    select(ball())
    yield from photograph("out_of_date")
    assert changed() == ["its colliders"] and bpy.context.scene.frame_current == 20
    yield from key("Z", ctrl=True)
    select(ball())
    yield from pause()
    assert (Vector(picture().end) - end).length < 1e-9 and not changed(), "one undo did not take the drag back"
    yield from press("LEFTMOUSE", across=0.7)
    assert not ball().animation_data


def drag(handle, across, up, ending="LEFTMOUSE"):
    with in_viewport():
        x, y = getattr(internal("operators.aiming.handles").handles_of(bpy.context), handle)
    x, y = x + view().x, y + view().y
    for offset in (2, 0):
        yield from send("MOUSEMOVE", "NOTHING", x + offset, y)
    yield from send("LEFTMOUSE", "PRESS", x, y)
    for share in (0.2, 0.6, 1):
        yield from send("MOUSEMOVE", "NOTHING", x + share * across, y + share * up)
    assert is_running("drag_aim"), "the gizmo was not picked up"
    if ending == "ESC":
        yield from send("ESC", "PRESS", x + across, y + up)
    yield from send("LEFTMOUSE", "RELEASE", x + across, y + up)


def dragging():
    before, end = launch(), picture().end
    yield from drag("ring", 50, 25)
    assert launch()[:3] != before[:3] and launch()[2] != 0 and launch()[3] == before[3], "the ring did not turn it"
    assert picture().end != end
    yield from key("Z", ctrl=True)
    assert launch() == before and not ball().animation_data, "the drag is not one undo step"
    yield from drag("ring", 50, 25, "ESC")
    assert launch() == before, "Esc did not take the drag back"
    ball().carom.lock_axes[2] = True
    yield from pause()
    yield from drag("ring", -40, 10)
    assert launch()[:3] != before[:3] and launch()[2] == 0, "the gizmo left the plane of the free axes"
    turned = launch()
    yield from drag("head", 0, 40)
    assert launch()[:3] == turned[:3] and 1.1 < launch()[3] / turned[3] < 1.4, "the arrowhead did not speed it up"


def start_aiming():
    yield from press("LEFTMOUSE", across=0.75, down=PREVIEW_ROW)
    assert is_running("aim") and preview(), "the Aim tool did not start"


def heading():
    return math.degrees(math.atan2(ball().carom.direction.y, ball().carom.direction.x))


def aiming():
    before, spot = launch(), Vector((0.5, 3.3, 1.5))
    yield from start_aiming()
    yield from send("MOUSEMOVE", "NOTHING", *on_screen(spot))
    assert launch()[2] == 0 and abs(picture().contacts[0][0] - spot.x) < 0.03, "it does not point along the free axes"
    yield from send("ESC", "PRESS", *on_screen(spot))
    assert not is_running("aim") and launch() == before, "Esc did not cancel"

    ball().carom.lock_axes[2], ball().carom.mode, ball().carom.speed = False, "ROLL", 9
    bpy.context.window_manager.carom_preview = False
    bpy.ops.ed.undo_push()
    before = launch()
    yield from start_aiming()
    yield from send("MOUSEMOVE", "NOTHING", *on_screen(spot))
    assert (Vector(picture().contacts[0]) - spot).length < 0.03, "the throw does not land where the mouse points"
    yield from send("WHEELUPMOUSE", "PRESS", *on_screen(spot))
    assert math.isclose(ball().carom.speed, 9.9, rel_tol=1e-6), "the wheel did not change the speed"
    assert (Vector(picture().contacts[0]) - spot).length < 0.03
    yield from photograph("aim_tool")
    first = heading()
    for name in ("LEFT_ARROW", "LEFT_ARROW", "RIGHT_ARROW"):
        yield from tap(name, *on_screen(spot))
    assert math.isclose(heading(), first + 1, abs_tol=1e-3), "the arrow keys did not turn it by a degree"
    end = Vector(picture().end)
    yield from tap("SPACE", *on_screen(spot))
    assert not is_running("aim") and not preview() and not window().screen.is_animation_playing
    bpy.context.scene.frame_set(72)
    assert (ball().location - end).length < 1e-3, "Space did not bake what was shown"
    yield from key("Z", ctrl=True)
    assert launch() == before and not ball().animation_data, "aiming and baking are not one undo step"

    # Esc in a long bake cancels the aim as well.
    ball().carom.mode, ball().carom.speed, ball().carom.lock_axes[2] = "REFLECT", 2e5, True
    before = launch()
    yield from start_aiming()
    yield from tap("LEFT_ARROW", *on_screen(spot))
    yield from send("RET", "PRESS", *on_screen(spot))
    assert internal("operators.job").Job.running, "Enter did not start a bake"
    yield from tap("ESC", *on_screen(spot))
    assert not is_running("aim") and launch() == before and not ball().animation_data


def navigating():
    """The Industry Compatible keymap orbits with Alt and the left button, and zooms with Alt and the right."""
    ball().carom.speed, space, (x, y) = 9, view().data, on_screen((0, -4, 0))
    home = space.view_rotation.copy(), space.view_distance
    keyconfigs = {name: bpy.utils.preset_find(name, "keyconfig") for name in ("Industry_Compatible", "Blender")}
    bpy.ops.preferences.keyconfig_activate(filepath=keyconfigs["Industry_Compatible"])
    yield from start_aiming()
    for button in ("LEFTMOUSE", "RIGHTMOUSE"):
        before, matrix = launch(), space.view_matrix.copy()
        yield from send(button, "PRESS", x, y, alt=True)
        for step in (20, 40):
            yield from send("MOUSEMOVE", "NOTHING", x + step, y + step, alt=True)
        yield from send(button, "RELEASE", x + 40, y + 40, alt=True)
        yield from send("MOUSEMOVE", "NOTHING", x + 42, y + 40)
        assert is_running("aim") and launch() == before and space.view_matrix != matrix, f"Alt and {button} were taken"
    for name, speed in (("EQUAL", 9.9), ("MINUS", 9)):
        yield from send(name, "PRESS", x + 42, y + 40)
        assert math.isclose(ball().carom.speed, speed, rel_tol=1e-6), "the speed needs a keypad or a wheel"
    yield from send("ESC", "PRESS", x, y)
    bpy.ops.preferences.keyconfig_activate(filepath=keyconfigs["Blender"])
    space.view_rotation, space.view_distance = home


def solving():
    settings = ball().carom
    settings.speed, settings.aim_target, settings.aim_bounces, settings.aim_frame = 9, bpy.data.objects["Target"], 3, 50
    yield from press("LEFTMOUSE", across=0.2, down=PREVIEW_ROW)
    yield from toggle("Motion", "Colliders")
    yield from photograph("trick_shot_panel")
    shots = []
    for across in (0.62, 0.85):
        yield from press("LEFTMOUSE", across=across, down=SOLVE_ROW)
        while is_running("solve_aim") or is_running("next_solution"):
            yield 0.5
        yield from photograph(f"solution_{len(shots) + 1}")
        assert (Vector(picture().ticks[49]) - settings.aim_target.location).length < 1e-3, "the solution misses"
        shots.append(launch())
    assert shots[0] != shots[1], "Next Solution changed nothing"
    settings.aim_target.location = (0.3, -0.6, 0.5)
    yield from press("LEFTMOUSE", across=0.62, down=SOLVE_ROW)
    assert is_running("solve_aim"), "a long search did not hand control back"
    yield from photograph("solving")
    yield from press("ESC", down=SOLVE_ROW)
    assert not is_running("solve_aim") and launch() == shots[1], "Esc changed the aim"


def failing():
    """A press comes down on the ball."""
    add_block("Press", (3, 1, 3), (2, 2, 0.3))
    press_ = bpy.data.objects["Press"]
    for frame, height in ((1, 3), (50, 0.2)):
        press_.location.z = height
        press_.keyframe_insert("location", frame=frame)
    settings = ball().carom
    settings.mode, settings.lock_axes = "ROLL", (False,) * 3
    ball().location, settings.direction, settings.speed, settings.restitution = (-2, 2, 1.5), (1, -0.2, 0), 3.4, 0.3
    settings.collider_source, press_.display_type = "VISIBLE", "WIRE"
    select(ball())
    bpy.context.scene.frame_set(10)
    yield from pause()
    while not preview().is_done:
        assert bpy.context.scene.frame_current == 10, "a slice left another frame showing"
        yield 0.1
    yield from photograph("failure")
    assert picture().failures and picture().fails.any(), "a crush is not shown as a failure"


def surviving():
    end, path = picture().failures, str(Path(tempfile.mkdtemp()) / "shot.blend")
    bpy.ops.wm.save_as_mainfile(filepath=path)
    bpy.ops.wm.open_mainfile(filepath=path)
    yield 3.0
    yield from settle()
    assert picture().failures == end, "the preview did not come back after a load"


def building():
    """With the panels above Effects closed."""
    bpy.data.objects.remove(bpy.data.objects["Press"])
    settings = ball().carom
    settings.restitution, settings.speed, settings.direction, settings.min_impact_speed = 0.75, 3, (1, 0.05, 0), 1
    ball().location, ball().scale, settings.squash = (-3.5, -2.4, 2.4), (2, 2, 2), 0.45
    settings.use_squash = settings.use_markers = settings.use_points = settings.use_path = True
    bpy.context.window_manager.carom_preview = False
    yield from toggle("Target", "Effects")
    yield from photograph("impacts_panel")
    yield from press("LEFTMOUSE", down=FLASH_ROW)
    assert settings.use_flash and bpy.context.scene.timeline_markers, "one click did not bake a flash"
    bpy.context.scene.frame_set(round(settings.events()[1].frame + 0.4))
    yield from photograph("impacts")
    yield from key("Z", ctrl=True)
    assert not ball().modifiers and not bpy.context.scene.timeline_markers, "undo left the flash"


def disabling():
    bpy.context.window_manager.carom_preview = True
    yield from pause()
    addon_utils.disable(MODULE)
    yield from photograph("disabled")
    handlers = (*bpy.app.handlers.depsgraph_update_post, *bpy.app.handlers.undo_pre, *bpy.app.handlers.undo_post)
    assert not [handler for handler in handlers if MODULE in handler.__module__]


def steps():
    for part in (set_up, previewing, dragging, aiming, navigating, solving, failing, surviving, building, disabling):
        yield from part()


run(steps())
