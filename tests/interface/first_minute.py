"""A new user's first minute in the factory scene, and then Auto Bake, search and translation: `make test-ui`."""

import sys
from pathlib import Path

import bpy

sys.path.insert(0, str(Path(__file__).parent))
from driving import (
    PREVIEW_ROW,
    STATUS_ROWS,
    ball,
    install_in_factory_scene,
    internal,
    is_running,
    photograph,
    press,
    run,
    send,
    settle,
    sidebar,
    tap,
    toggle,
    window,
)

# In pixels below the sidebar's top.
TAB_ROW, FIRST_BUTTON_ROW, EXAMPLE_ROW, SPEED_ROW, THIRD_IMPACT_ROW = 168, 103, 51, 275, 400
# A pixel of the viewport with nothing under it.
SKY = 300, 750


def heights(obj):
    scene, found = bpy.context.scene, []
    for frame in range(1, 60):
        scene.frame_set(frame)
        found.append(obj.location.z)
    scene.frame_set(1)
    return found


def bounces(obj):
    """Whether it goes down and then up again, as Blender plays it."""
    z = heights(obj)
    return any(before - low > 0.05 < after - low for before, low, after in zip(z, z[2:], z[4:], strict=False))


def fits():
    """Whether the sidebar has nothing to scroll to."""
    region = sidebar()
    before = region.view2d.region_to_view(0, 0)
    yield from send("MOUSEMOVE", "NOTHING", region.x + 100, region.y + region.height - 20)
    yield from send("WHEELDOWNMOUSE", "PRESS", region.x + 100, region.y + region.height - 20)
    return region.view2d.region_to_view(0, 0) == before


def three_clicks():
    cube = bpy.data.objects["Cube"]
    yield from press("LEFTMOUSE", across=0.96, down=TAB_ROW)
    yield from photograph("factory")
    yield from press("LEFTMOUSE", down=FIRST_BUTTON_ROW)
    yield from settle()
    assert internal("operators.live").Live.preview.pictures[cube.session_uid].impact_count, "no path is shown"
    yield from press("LEFTMOUSE")
    while is_running("bake"):
        yield 0.1
    assert cube.visible_get() and bounces(cube), "three clicks gave no bouncing body"
    yield from photograph("three_clicks")
    for _ in range(2):
        yield from tap("Z", *SKY, ctrl=True)
    assert len(bpy.data.objects) == 3 and not bpy.data.objects["Cube"].carom.enabled, "undo left the quick start"


def the_example():
    bpy.data.objects.remove(bpy.data.objects["Cube"])
    yield from tap("LEFTMOUSE", *SKY)
    yield from press("LEFTMOUSE", down=EXAMPLE_ROW)
    assert bounces(ball()), "Add Example gave no bouncing ball"
    yield from photograph("example")
    ball().carom.aim_target = bpy.data.objects["Light"]
    for mode in ("REFLECT", "SLIDE", "FOLLOW", "ROLL"):
        ball().carom.mode = mode
        yield from photograph(f"mode_{mode.lower()}")
        assert (yield from fits()), f"{mode} needs scrolling"
    ball().carom.aim_target = None


def auto_baking():
    yield from press("LEFTMOUSE", across=0.45, down=PREVIEW_ROW)
    events, region = ball().carom.events(), sidebar()
    x, y = region.x + 100, region.y + region.height - SPEED_ROW
    for kind, value, offset in (("MOUSEMOVE", "NOTHING", -1), ("MOUSEMOVE", "NOTHING", 0), ("LEFTMOUSE", "PRESS", 0)):
        yield from send(kind, value, x + offset, y)
    for offset in (20, 25, 30):
        yield from send("MOUSEMOVE", "NOTHING", x + offset, y)
    yield 1.0
    assert ball().carom.speed > 2 and ball().carom.events() == events, "it baked in the middle of a drag"
    yield from send("LEFTMOUSE", "RELEASE", x + 30, y)
    yield from send("MOUSEMOVE", "NOTHING", *SKY)
    assert ball().carom.events() != events, "it did not bake when the drag ended"
    for _ in range(2):
        yield from tap("Z", *SKY, ctrl=True)
    assert ball().carom.speed == 2 and ball().carom.events() == events, "two undos did not take the edit back"
    yield from press("LEFTMOUSE", across=0.45, down=PREVIEW_ROW)


def listing():
    yield from toggle("Motion", "Colliders", "Target", "Result")
    yield from press("LEFTMOUSE", across=0.5, down=THIRD_IMPACT_ROW)
    assert bpy.context.scene.frame_current == round(ball().carom.events()[2].frame), "the list did not go to the frame"
    yield from photograph("impact_list")
    yield from toggle("Result", "Target", "Colliders", "Motion")
    bpy.context.scene.frame_set(1)


def curing():
    """Everything is clicked where it was without a notice."""
    ball().carom.mode, ball().carom.direction = "REFLECT", (1, 0, 0)
    yield from press("LEFTMOUSE")
    yield from photograph("touches_nothing")
    yield from press("LEFTMOUSE", down=STATUS_ROWS[1])
    yield from photograph("explained")
    yield from tap("ESC", *SKY)
    yield from press("LEFTMOUSE", down=STATUS_ROWS[2])
    assert ball().carom.use_gravity and ball().carom.events(), "the cure did not help"


def searching():
    yield from tap("F3", *SKY)
    for letter in "carom clear":
        window().event_simulate(
            "SPACE" if letter == " " else letter.upper(), "PRESS", unicode=letter, x=SKY[0], y=SKY[1]
        )
    yield from photograph("search")
    yield from send("RET", "PRESS", *SKY)
    assert not ball().animation_data, "search did not find Clear"


def translating():
    words = {
        "Not baked yet": "Pas encore calculé",
        "Bounciness": "Rebond",
        "Bake": "Calculer",
        "Clear": "Effacer",
        "Motion": "Mouvement",
    }
    words['"{name}" has a speed but no direction. Set Direction, or set Speed to 0'] = "{name} n'a pas de direction"
    bpy.app.translations.register(__name__, {"fr_FR": {("Carom", text): french for text, french in words.items()}})
    view = bpy.context.preferences.view
    view.language, view.use_translate_interface, view.use_translate_reports = "fr_FR", True, True
    yield from photograph("translated")
    ball().carom.direction = (0, 0, 0)
    try:
        internal("scene.headless.api").bake([ball()])
    except internal("scene.base.messages").RefusalError as refusal:
        assert str(refusal) == "Ball n'a pas de direction", "a message was not translated"
    else:
        raise AssertionError("a launch without a direction was baked")


def steps():
    yield from install_in_factory_scene()
    for part in (three_clicks, the_example, auto_baking, listing, curing, searching, translating):
        yield from part()


run(steps())
