"""Bad input names the object and the remedy, and leaves the last bake as it was."""

import math

import bpy
import numpy as np
import pytest

from support import internal
from support.build import (
    add,
    bake,
    ball,
    block,
    choose,
    clear,
    collection,
    curves,
    ground,
    key,
    launch,
    polygons,
    primitive,
    refusal,
    scene,
    wall_at,
)
from support.nodes import instance_on_points
from support.playback import about, after, scene_dump, show
from support.rebound import WALL_X, rebounder, rebounds


def solid_rebounder():
    obj = launch(primitive("cube", size=0.5), (2, 0, 0))
    obj.name = "Ball"
    return obj


def settings(**values):
    def apply(shot, wall):
        for name, value in values.items():
            setattr(shot.carom, name, value)

    return apply


def no_room(shot, wall):
    return [wall_at(-0.1), wall_at(0.1)]


def locked_in_the_floor(shot, wall):
    shot.carom.lock_axes[2] = True
    return [ground(-0.1)]


def broken_vertex(shot, wall):
    wall.data.vertices[1].co.z = math.nan


def broken_transform(shot, wall):
    wall.rotation_euler.x = math.nan


def removed_collider(shot, wall):
    bpy.data.objects.remove(wall)


def deleted_collider(shot, wall):
    choose(wall)
    bpy.ops.object.delete()


def far_start(shot, wall):
    shot.delta_location.y = 1e7


def far_impact(shot, wall):
    wall.location.x, shot.carom.speed = 1e7, 1e7


def constraint(kind, **more):
    def apply(shot, wall):
        added = shot.constraints.new(kind)
        added.name = "Leash"
        if hasattr(added, "target"):
            added.target = wall
        settings(**more)(shot, wall)

    return apply


def driver(shot, wall):
    shot.driver_add("location", 1).driver.expression = "0"


def rigid_body(shot, wall):
    choose(shot)
    bpy.ops.rigidbody.object_add()


def curve_modifier(shot, wall):
    curves(shot)[1].modifiers.new("NOISE")


def muted_curve(shot, wall):
    curves(shot)[1].mute = True


def with_strip(shot):
    donor = add("Donor")
    key(donor, "location", {1: (0, 0, 0), 49: (0, 9, 0)})
    track = shot.animation_data_create().nla_tracks.new()
    track.strips.new("Walk", 1, donor.animation_data.action).name = "Walk"
    return track


def solo_track(shot, wall):
    with_strip(shot).is_solo = True


def blended_action(shot, wall):
    with_strip(shot)
    shot.animation_data.action_blend_type = "ADD"


def flat_parent(shot, wall):
    shot.parent = add("Parent", scale=(1, 0, 1))


def parent_baked_too(shot, wall):
    shot.parent = ball((0, 5, 0))
    return [shot.parent]


def falling_parent(shot, wall):
    shot.parent = block((0, 9, 9), 1)
    rigid_body(shot.parent, wall)


def shrunk(shot, wall):
    shot.scale = (0, 0, 0)


def broken_gravity(shot, wall):
    shot.carom.use_gravity, scene().gravity = True, (0, math.nan, 0)


def stray_vertex(shot, wall):
    wall.data.vertices[1].co.z = 1e12


def blended_with_a_muted_strip(shot, wall):
    with_strip(shot).strips[0].mute = True
    shot.animation_data.action_influence = 0.5


def newer_format(shot, wall):
    shot.carom.last_bake.format_version += 1


def too_many_moving_instances(shot, wall):
    source = primitive("grid", x_subdivisions=100, y_subdivisions=100)
    source.hide_set(True)
    forest = instance_on_points(polygons(np.arange(3000).reshape(-1, 3), [], "Forest"), source)
    key(forest, "location", {1: (0, 0, 0), 40: (0, 0, 1)})
    return [forest]


CASES = {
    "no room": (no_room, '"Ball" has no room', "Move it"),
    "locked in the floor": (locked_in_the_floor, '"Ground"', "unlock an axis"),
    "no direction": (settings(direction=(0, 0, 0)), '"Ball"', "Set Direction"),
    "locked direction": (settings(lock_axes=(True, False, False)), '"Ball"', "Lock Axes"),
    "broken direction": (settings(direction=(math.nan, 0, 0)), '"Ball"', "Type it in"),
    "absurd speed": (settings(speed=3e38), '"Ball"', "Lower its speed"),
    "one axis twice": (settings(face_path=True, forward_axis="NEGATIVE_Z"), '"Ball"', "Choose another"),
    "backwards range": (settings(use_scene_range=False, frame_start=9, frame_end=3), '"Ball"', "Set the end"),
    "too many frames": (settings(use_scene_range=False, frame_end=100_001), '"Ball"', "limit of 100,000"),
    "too many moving instances": (too_many_moving_instances, '"Forest"', "limit of 10,000,000"),
    "broken vertex": (broken_vertex, '"Wall"', "Delete them"),
    "broken transform": (broken_transform, '"Wall"', "Reset it"),
    "removed collider": (removed_collider, '"Wall", since deleted', "Select its colliders"),
    "deleted collider": (deleted_collider, '"Wall", since deleted', "Select its colliders"),
    "far start": (far_start, '"Ball"', "nearer the origin"),
    "far impact": (far_impact, '"Ball"', "nearer the origin"),
    "copy location": (constraint("COPY_LOCATION"), '"Leash"', "Disable"),
    "limit location": (constraint("LIMIT_LOCATION"), '"Leash"', "Disable"),
    "tracking while facing": (constraint("TRACK_TO", face_path=True), '"Leash"', "Disable"),
    "driver": (driver, '"Ball" has a driver', "Mute"),
    "rigid body": (rigid_body, '"Ball" is an active rigid body', "Animated"),
    "curve modifier": (curve_modifier, '"Ball" has a Noise modifier', "Mute"),
    "muted curve": (muted_curve, '"Ball" is muted', "Unmute"),
    "solo track": (solo_track, '"Ball"', "Solo"),
    "blended action": (blended_action, '"Walk"', "Replace"),
    "flat parent": (flat_parent, '"Ball"', "Give it a scale"),
    "parent baked too": (parent_baked_too, '"Ball" is carried by', "first"),
    "falling parent": (falling_parent, '"Ball" is carried by the rigid body', "cache"),
    "shrunk": (shrunk, '"Ball" is scaled to nothing', "set Radius"),
    "broken gravity": (broken_gravity, '"Ball"', "Type it in"),
    "stray vertex": (stray_vertex, '"Wall"', "stray vertices"),
    "muted strip": (blended_with_a_muted_strip, '"Walk"', "Influence"),
    "newer format": (newer_format, '"Ball"', "Update"),
}


@pytest.mark.parametrize("case", CASES)
def test_a_refusal_explains_and_changes_nothing(case):
    spoil, culprit, remedy = CASES[case]
    shot, wall, bystander = solid_rebounder(), wall_at(WALL_X), ball((-5, 0, 5), (0, 1, 0))
    bystander.name = "A bystander, baked first"
    bake(shot, wall)
    show(20)
    others = [bystander, *(spoil(shot, wall) or [])]
    choose(shot, *others)
    before = scene_dump()
    message = refusal(shot, *others)
    assert culprit in message and remedy in message
    assert scene_dump() == before


def test_a_refused_first_bake_makes_no_body():
    obj = add("Thing")
    assert "no room" in refusal(obj, wall_at(-0.1), wall_at(0.1))
    assert not obj.carom.enabled


def test_nothing_selected():
    with pytest.raises(RuntimeError, match="Select the colliders"):
        bpy.ops.carom.bake()


def test_forgetting_a_deleted_collider_lets_it_bake():
    shot, doomed = rebounder(), ground(-5)
    bake(shot, doomed, wall_at(WALL_X))
    bpy.data.objects.remove(doomed)
    assert bpy.ops.carom.forget_collider(index=0) == {"FINISHED"}
    bake(shot)
    assert rebounds(shot)


def test_too_many_impacts(monkeypatch):
    # The real limit takes seconds to reach.
    monkeypatch.setattr(internal("physics.event_loop.simulator"), "MOST_IMPACTS", 50)
    shot, room = ball(velocity=(50, 0, 0)), block((0, 0, 0), 2.5)
    bake(shot, room)
    assert len(shot.carom.events()) == 50
    shot.carom.speed = 51
    assert "limit of 200,000 impacts: it has 50 by frame 48.53" in refusal(shot)


@pytest.mark.slow
def test_a_trapped_body_is_refused_long_before_it_reaches_the_limit():
    shot = ball(velocity=(1e6, 3e5, 2e5))
    assert "limit of 200,000 impacts: it has 20,000 by" in refusal(shot, block((0, 0, 0), 2))
    shot.carom.max_bounces = 21_000
    bake(shot, block((0, 0, 0), 2))
    assert shot.carom.last_bake.impact_count == 21_000


@pytest.mark.slow
def test_a_burst_of_impacts_that_ends_is_not_refused():
    shot = ball(velocity=(1e6, 2500, 0))
    bake(shot, wall_at(0.75, reach=55), wall_at(-0.75, reach=55))
    # One every 2.5 mm along the faces. A few more, off the rims, throw it out.
    assert sum(event.location.y < 55 for event in shot.carom.events()) == 22_000


@pytest.mark.slow
def test_too_many_bodies():
    first = rebounder()
    crowd = collection("Crowd", linked=False)
    for _ in range(20_000):
        crowd.objects.link(first.copy())
    with (
        bpy.context.temp_override(selected_objects=[first, *crowd.objects]),
        pytest.raises(RuntimeError, match="20,001"),
    ):
        bpy.ops.carom.bake()


def test_too_many_keys_on_every_frame():
    scene().frame_end = 100_000
    assert "limit of 20,000,000" in refusal(*(rebounder(key_mode="FRAMES") for _ in range(201)))


def test_what_does_not_override_the_keys_is_let_be():
    shot, wall = solid_rebounder(), wall_at(WALL_X)
    for kind, name, value in (
        ("COPY_LOCATION", "enabled", False),
        ("COPY_TRANSFORMS", "influence", 0),
        ("TRACK_TO", "influence", 1),
    ):
        added = shot.constraints.new(kind)
        added.target = wall
        setattr(added, name, value)
    shot.driver_add("rotation_euler", 0).driver.expression = "2"
    rigid_body(shot, wall)
    shot.rigid_body.kinematic = True
    assert not bake(shot, wall)
    assert rebounds(shot)


def test_an_nla_strip_is_overridden_named_and_back_after_clear():
    shot = rebounder()
    with_strip(shot)
    assert 'override its NLA strip "Walk"' in bake(shot, wall_at(WALL_X))
    assert rebounds(shot)
    clear(shot)
    assert after(shot, 2) == about((0, 9, 0))


@pytest.fixture
def linked(tmp_path):
    """An object with keys of its own and a wall, both linked from a library."""
    shot = add("Ball")
    key(shot, "scale", {1: (1, 1, 1)})
    bpy.data.libraries.write(str(tmp_path / "library.blend"), {shot, wall_at(WALL_X)})
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    with bpy.data.libraries.load(str(tmp_path / "library.blend"), link=True) as (_, wanted):
        wanted.objects = ["Ball", "Wall"]
    for obj in wanted.objects:
        scene().collection.objects.link(obj)
    return wanted.objects


def test_a_linked_body_is_refused_but_a_linked_collider_serves(linked):
    shot, wall = linked
    assert '"Ball" is linked from a library' in refusal(shot, wall)
    wall.hide_viewport = True
    local = rebounder(collider_source="COLLECTION", collider_collection=collection("Linked", wall))
    bake(local)
    assert rebounds(local)


def test_a_library_override_bakes_and_survives_reopening(linked, tmp_path):
    shot = linked[0].override_hierarchy_create(scene(), bpy.context.view_layer, do_fully_editable=True)
    bake(launch(shot, (2, 0, 0), radius=0.25, max_bounces=5), linked[1])
    for _ in range(2):
        bpy.ops.ed.undo_push()
        bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "shot.blend"))
        bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "shot.blend"))
    shot = bpy.data.objects["Ball", None]
    assert rebounds(shot) and len(shot.carom.events()) == 1 and shot.carom.max_bounces == 5
    bake(shot)
    assert rebounds(shot)
    clear(shot)
    assert after(shot, 2) == about((0, 0, 0))
