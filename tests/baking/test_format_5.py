"""A file of format 5, with a fill of objects and one of instances, both coloured by their ending."""

from pathlib import Path

import bpy
import numpy as np
import pytest

from support import internal
from support.build import choose
from support.emitting import BLUE, GREEN, RED, WHITE, emitted_by, fill, lie_settled, spheres
from support.playback import about


@pytest.fixture(autouse=True)
def objects():
    bpy.ops.wm.open_mainfile(filepath=str(Path(__file__).parents[1] / "fixtures/format_5.blend"), load_ui=False)
    return bpy.data.objects


def shows_the_quarters_from_the_top(emitted):
    places = spheres(emitted, 24)[0][:, :2]
    is_right, is_far = (places > (places.min(axis=0) + places.max(axis=0)) / 2).astype(int).T
    if mesh_colours := emitted[0].data.attributes.get("carom_colour"):
        numbers = [item.value for item in emitted[0].data.attributes["id"].data]
        colours = [mesh_colours.data[row].color[:3] for row in np.unique(numbers, return_index=True)[1].tolist()]
    else:
        colours = [ball["carom_colour"][:3] for ball in emitted]
    return np.array(colours) == about(np.array([[BLUE, WHITE], [RED, GREEN]])[is_far, is_right])


@pytest.mark.parametrize(("name", "container"), [("Marble", "Jar"), ("Bead", "Jar.001")])
def test_it_plays_fills_again_in_colour_and_gives_its_material_back(objects, name, container):
    source = objects[name]
    assert (source.carom.fill_by, source.carom.fill_level, source.carom.emission.format_version) == ("LEVEL", 0.5, 5)
    assert lie_settled(emitted_by(source), objects[container]) and shows_the_quarters_from_the_top(emitted_by(source))
    assert shows_the_quarters_from_the_top(fill(source, count=5))
    bpy.ops.carom.remove_colours()
    assert [key for key in bpy.data.materials.keys() if name in key] == [f"{name} Paint"]  # noqa: SIM118


def test_it_is_not_out_of_date_and_its_stored_colours_can_be_removed(objects):
    choose(ball := objects["Marble 001"])
    assert not internal("operators.staleness").what_has_changed(bpy.context, ball)
    assert ball.active_material.name == "Marble Paint Coloured"
    bpy.ops.carom.remove_colours()
    assert (ball.active_material.name, ball.material_slots[0].link, ball.color[:]) == ("Marble Paint", "DATA", (1,) * 4)


def test_its_emitted_balls_stay_spheres_and_their_source_stays_automatic(objects):
    assert (objects["Marble 001"].carom.shape, objects["Marble"].carom.shape) == ("SPHERE", "AUTO")
