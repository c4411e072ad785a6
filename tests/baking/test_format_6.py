"""A file of format 6: a spinning tennis ball in a keyed wind, with a kept shot that ends in slow motion."""

from pathlib import Path

import bpy
import pytest

from support import internal
from support.build import bake, choose, curves, scene
from support.playback import about, trail


@pytest.fixture(autouse=True)
def lob():
    bpy.ops.wm.open_mainfile(filepath=str(Path(__file__).parents[1] / "fixtures/format_6.blend"), load_ui=False)
    choose(bpy.data.objects["Lob"])
    return bpy.data.objects["Lob"]


def test_it_has_its_settings_is_not_out_of_date_and_bakes_the_same(lob):
    settings, court = lob.carom, bpy.data.objects["Court"].carom_collider
    assert (settings.last_bake.format_version, settings.inertia, settings.field_weight) == (6, "CUSTOM", 0.5)
    assert settings.lift > 0 and settings.restitution_falloff > 0 and court.rolling_resistance == 3
    assert not internal("operators.staleness").what_has_changed(bpy.context, lob)
    saved = trail(lob, 0, 3)
    assert not bake(lob) and trail(lob, 0, 3) == about(saved, 2e-3)


def test_its_kept_shot_goes_on_at_its_true_speed_without_the_ramp(lob):
    landing = lob.carom.events()[-1].location[:], len(lob.carom.events())
    curves(scene(), "carom.time_scale")[0].mute, scene().carom.time_scale = True, 1
    bake(lob)
    assert lob.carom.events()[landing[1] - 1].location[:] == about(landing[0], 0.01)


def test_the_keys_of_its_slow_motion_are_still_the_buttons_own(lob):
    bpy.ops.carom.previous_shot()
    bake(lob)
    assert bpy.ops.carom.slow_motion(impact=0, length=10) == {"FINISHED"}
    assert len(curves(scene(), "carom.time_scale")[0].keyframe_points) == 4
