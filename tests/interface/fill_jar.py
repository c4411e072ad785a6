"""Uses the panels Fill and Colour by Ending with simulated input: `make test-ui`."""

import sys
from pathlib import Path

import bpy

sys.path.insert(0, str(Path(__file__).parent))
from driving import HEADERS, install, is_running, pause, photograph, press, run, select, toggle, viewport

# In pixels below the sidebar's top: for a plain object, and then for a source with only that panel open.
PLAIN_HEADER, PLAIN_FILL_ROW = 254, 315
FILL_ROW, COLOUR_ROW = 461, 556


def balls():
    return [obj for obj in bpy.context.scene.objects if obj.carom.emission.source]


def finish():
    while is_running("fill"):
        yield 0.5


def set_up():
    yield from install()
    bpy.ops.mesh.primitive_cube_add(size=1, location=(0, 0, 0.5), scale=(1.2, 0.3, 1))
    case = bpy.context.view_layer.objects.active
    case.name, case.display_type = "Case", "WIRE"
    bpy.ops.mesh.primitive_uv_sphere_add(radius=0.1, location=(-1, 0, 0.1))
    bpy.context.view_layer.objects.active.name = "Marble"
    select(bpy.data.objects["Marble"], case)
    chart = bpy.data.images.new("Chart", 64, 64)
    chart.generated_type, chart.use_fake_user = "COLOR_GRID", True
    view = viewport().spaces.active.region_3d
    view.view_location, view.view_distance, view.view_rotation = (0.2, 0, 0.5), 3.5, (0.77, 0.62, 0.08, 0.1)
    bpy.ops.ed.undo_push()
    yield from pause()


def steps():
    yield from set_up()
    yield from press("LEFTMOUSE", across=0.5, down=PLAIN_HEADER)
    yield from press("LEFTMOUSE", across=0.5, down=PLAIN_HEADER + HEADERS["Emit"] - HEADERS["Many Bodies"])
    yield from photograph("fill_panel")
    yield from press("LEFTMOUSE", down=PLAIN_FILL_ROW)
    yield from finish()
    assert (count := len(balls())) > 10, "Fill did nothing"
    yield from press("Z", ctrl=True)
    assert len(bpy.data.objects) == 2, "undo left the balls"
    yield from press("Z", ctrl=True, shift=True)
    yield from toggle("Motion", "Colliders", "Target")
    yield from photograph("filled")

    settings = bpy.data.objects["Marble"].carom
    settings.emit_size = 0.3
    yield from press("LEFTMOUSE", down=FILL_ROW)
    assert is_running("fill"), "a large fill did not hand control back"
    yield from photograph("filling")
    yield from press("ESC")
    assert len(balls()) == count, "Esc changed the fill"

    yield from toggle("Fill", "Colour by Ending")
    settings.picture_image = bpy.data.images["Chart"]
    yield from press("LEFTMOUSE", down=COLOUR_ROW)
    assert len({ball.color[:] for ball in balls()}) > 5, "Colour by Ending did nothing"
    yield from photograph("coloured_solid")
    viewport().spaces.active.shading.type = "MATERIAL"
    yield 10.0
    yield from photograph("coloured")
    yield from press("LEFTMOUSE", across=0.82, down=COLOUR_ROW)
    assert not any(ball.material_slots for ball in balls()), "the X did nothing"


run(steps())
