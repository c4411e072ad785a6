"""`Object.carom_collider`."""

import math

import bpy
import pytest

from support.build import GRAVITY, add, bake, ball, choose, collection, gliding, ground, refusal, sheet, wall_at
from support.playback import about, after, frame_of, pace, scene_dump
from support.rolling import ideal, rolling, spin_of, weightless


@pytest.mark.parametrize(("bounce", "speed"), [(0, 0), (0.5, -0.5), (3, -3)])
@pytest.mark.parametrize("settings", [{"mode": "ROLL", "restitution": 0.5}, {"bounciness": 0.5}])
def test_bounce_multiplies_the_bodys_own(settings, bounce, speed):
    weightless()
    wall, body = wall_at(1), ball((0, 0, 0), (2, 0, 0), **settings)
    wall.carom_collider.bounce = bounce
    bake(body, wall)
    assert pace(body, 1.5) == about((speed, 0, 0), 1e-3)


def test_a_ball_skids_across_ice_and_grips_beyond_it():
    ice, felt = sheet((0, 0, 0), (3.5, 0, 0), (0, 1, 0), "Ice"), sheet((8.5, 0, 0), (5, 0, 0), (0, 1, 0), "Felt")
    ice.carom_collider.friction, felt.carom_collider.friction = 0, 2
    marble = ideal((0, 0, 0.1), (3.5, 0, 0), friction=0.1)
    bake(marble, ice, felt)
    assert spin_of(marble, 0.9) == about((0, 0, 0))
    assert pace(marble, 1.25) == about((3.5 - 0.2 * GRAVITY * 0.25, 0, 0), 1e-3) and not marble.carom.events()


@pytest.mark.parametrize("mode", ["REFLECT", "SLIDE", "ROLL"])
@pytest.mark.parametrize("use_gravity", [False, True])
def test_a_stop_surface_holds_the_body_where_it_hits(mode, use_gravity):
    wall, body = wall_at(2.25), ball((0, 0, 0), (4, 1, 0), mode=mode, use_gravity=use_gravity, spin=(1, 2, 3))
    wall.carom_collider.response = "STOP"
    bake(body, wall)
    (event,) = body.carom.events()
    assert (event.frame, event.speed, body.carom.last_bake.outcome) == (about(frame_of(0.5)), about(4), "CAUGHT")
    assert after(body, 2) == about((2, 0.5, -GRAVITY / 8 * body.carom.falls()))
    assert spin_of(body, 1) == about((0, 0, 0))


def test_rolling_on_to_a_stop_surface_ends_there_and_leaving_one_does_not():
    floor, glue = sheet((0, 0, 0), (1, 0, 0), (0, 1, 0)), sheet((2, 0, 0), (1, 0, 0), (0, 1, 0), "Glue")
    glue.carom_collider.response = "STOP"
    marble, jumper = rolling((0, 0, 0.1), (1, 0, 0)), ideal((2, 0, 0.1), (0, 0, 20))
    bake(marble, jumper, floor, glue)
    assert after(marble, 2) == about((1, 0, 0.1), 1e-3) and after(jumper, 2)[2] > 20


def test_an_instanced_bumper_keeps_its_settings():
    weightless()
    bumper = wall_at(1)
    bumper.carom_collider.bounce = 2
    copy = add("Copy", instance_type="COLLECTION", instance_collection=collection("Parts", bumper, linked=False))
    copy.carom_collider.bounce = 1.5
    body = ball((0, 0, 0), (2, 0, 0))
    bake(body, copy)
    assert pace(body, 1.5) == about((-6, 0, 0), 1e-3)


@pytest.mark.parametrize("settings", [{"mode": "ROLL", "restitution": 1}, {}])
def test_bumpers_that_drive_a_body_without_end_are_refused(settings):
    weightless()
    left, right, body = wall_at(-1), wall_at(1), ball((0, 0, 0), (5, 0, 0), **settings)
    left.carom_collider.bounce = right.carom_collider.bounce = 2
    choose(body, left, right)
    before = scene_dump()
    assert 'Lower the Bounciness of "Wall' in refusal(body, left, right) and scene_dump() == before


@pytest.mark.parametrize("name", ["restitution", "friction", "rolling_resistance", "drag", "smooth_angle"])
def test_a_setting_that_is_not_a_number_is_refused(name):
    assert '"Ball" has a setting' in refusal(ideal((0, 0, 1), **{name: math.nan}), ground())


def test_a_surface_setting_that_is_not_a_number_is_refused():
    floor = ground()
    floor.carom_collider.bounce = math.nan
    assert '"Ground" has a Bounciness or Friction' in refusal(ideal((0, 0, 1)), floor)


def test_the_settings_are_saved(tmp_path):
    settings = ground().carom_collider
    settings.response, settings.bounce, settings.friction = "STOP", 2, 0.5
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "a.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "a.blend"))
    settings = bpy.data.objects["Ground"].carom_collider
    assert (settings.response, settings.bounce, settings.friction) == ("STOP", 2, 0.5)


def test_a_surface_is_copied_to_the_selected_objects():
    bumper, other = wall_at(1), wall_at(2)
    bumper.carom_collider.bounce, bumper.carom_collider.response = 2.5, "STOP"
    choose(bumper, other)
    assert bpy.ops.carom.copy_surface() == {"FINISHED"}
    assert (other.carom_collider.bounce, other.carom_collider.response, other.carom.enabled) == (2.5, "STOP", False)


def test_a_library_override_keeps_its_own_surface(tmp_path):
    bpy.data.libraries.write(str(tmp_path / "parts.blend"), {ground()})
    with bpy.data.libraries.load(str(tmp_path / "parts.blend"), link=True) as (_, wanted):
        wanted.objects = ["Ground"]
    override = wanted.objects[0].override_create()
    override.name, override.carom_collider.bounce = "Override", 2
    bpy.context.scene.collection.objects.link(override)
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "a.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "a.blend"))
    assert [obj.carom_collider.bounce for obj in bpy.data.objects if obj.override_library] == [2]


@pytest.mark.parametrize(("arriving", "leaving"), [(1, 3), (4, 3), (10, 5)])
@pytest.mark.parametrize("settings", [{"mode": "ROLL", "restitution": 0.5, "friction": 0}, {"bounciness": 0.5}])
@pytest.mark.parametrize("wall_speed", [0, 0.25])
def test_a_kick_is_the_least_speed_at_which_a_body_leaves(settings, arriving, leaving, wall_speed):
    weightless()
    wall, body = wall_at(1), ball((0, 0, 0), (arriving + wall_speed, 2, 0), **settings)
    wall.carom_collider.kick = 3
    gliding(wall, (wall_speed, 0, 0), seconds=20)
    bake(body, wall)
    assert pace(body, 1.5) == about((wall_speed - leaving, 2 if "mode" in settings else 1, 0), 1e-3)


def test_a_rolling_ball_is_kicked_along_its_floor_and_on_through_a_ball_that_touches_it():
    wall, marble = wall_at(1), ideal((0, 0, 0.1), (1, 0, 0), friction=0, restitution=0.2)
    wall.carom_collider.kick = 3
    bake(marble, wall, floor := ground())
    assert pace(marble, 1.5) == about((-3, 0, 0), 1e-3) and len(marble.carom.events()) == 1
    wall.carom_collider.bounce, marble.carom.restitution = 0, 1
    bake(marble, ideal((0.9, 0, 0.1), friction=0, restitution=1), wall, floor)
    assert pace(marble, 1.5) == about((-3, 0, 0), 1e-3)


def test_kickers_that_face_each_other_do_not_run_away_and_a_slot_without_room_gives_no_kick():
    weightless()
    left, right, body = wall_at(-1), wall_at(1), ideal((0, 0, 0), (1, 0, 0), radius=0.5, restitution=0.5)
    left.carom_collider.kick = right.carom_collider.kick = 2
    bake(body, left, right)
    assert [event.speed for event in body.carom.events()] == about([1, 2, 2])
    body.carom.radius = 1
    bake(body, left, right)
    assert after(body, 1) == about((0, 0, 0))
