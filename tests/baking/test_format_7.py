"""A file of format 7: one tune on markers, played by a track with a rail and by one ball for each note."""

from pathlib import Path

import bpy
import pytest

from support import internal
from support.build import bake, choose, scene
from support.playback import about

FRAMES = [1, 10, 16, 76, 88]


@pytest.fixture(autouse=True)
def marble():
    bpy.ops.wm.open_mainfile(filepath=str(Path(__file__).parents[1] / "fixtures/format_7.blend"), load_ui=False)
    choose(bpy.data.objects["Marble"])
    return bpy.data.objects["Marble"]


def struck(body):
    return [event.frame for event in body.carom.events()]


def test_its_track_is_not_out_of_date_and_bakes_on_time(marble):
    plate = bpy.data.objects["Marble Plate 4"].carom_collider
    assert (marble.carom.last_bake.format_version, marble.carom.track_seed) == (7, 2)
    assert (plate.pitch, plate.chord, plate.use_recoil) == (7, "-3 -7", True)
    assert not internal("operators.staleness").what_has_changed(bpy.context, marble)
    assert not bake(marble) and struck(marble) == about(FRAMES, 0.024)


def test_its_track_can_be_built_on_and_gives_the_launch_back(marble):
    count = len(scene().objects)
    bpy.ops.carom.build_track(from_note=3, seed=5)
    assert struck(marble) == about(FRAMES, 0.024) and len(scene().objects) == count
    bpy.ops.carom.remove_track()
    assert marble.carom.speed == pytest.approx(0.1) and len(scene().objects) == count - 10


def test_its_balls_are_replaced_by_new_ones():
    count = len(scene().objects)
    choose(pellet := bpy.data.objects["Pellet"])
    bpy.ops.carom.ball_per_note()
    balls = [obj for obj in scene().objects if obj.carom.emission.source == pellet]
    assert len(scene().objects) == count
    assert sorted(struck(obj)[0] for obj in balls) == about([1, 10, 16, 76, 76, 76, 88], 0.024)
