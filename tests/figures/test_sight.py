"""Keep in Sight brings a camera in along the line to its subject. Rays through the played keys judge it."""

import math
import re

import bpy
import numpy as np
import pytest

from support import internal
from support.build import add, bake, block, choose, clear, ground, key, last_for, launch, refusal, scene, sheet
from support.judge import keeps_the_promise, pierces, stay_apart, stays_clear, triangles_of
from support.playback import about, after, key_dump, key_times, on_frame, scene_dump, show, trail
from support.previewing import picture

PASSING = {1: (-8, -4, 1), 193: (8, -4, 1)}


@pytest.fixture(autouse=True)
def eight_seconds():
    last_for(8)


def camera(subject, keys=None, interpolation="LINEAR", name="Camera", **settings):
    obj = launch(add(name, bpy.data.cameras.new(name)), (1, 0, 0), mode="FOLLOW", radius=0.2)
    launch(obj, (1, 0, 0), sight_subject=subject, **settings)
    obj.constraints.new("TRACK_TO").target = subject
    if keys:
        key(obj, "location", keys, interpolation)
    return obj


def figure(at=(0, 0, 0), name="Figure"):
    """Its origin is at its feet, and its middle 0.9 above."""
    obj = block(at, 1)
    for vertex in obj.data.vertices:
        vertex.co = (0.5 * vertex.co.x, 0.3 * vertex.co.y, 1.8 * vertex.co.z + 0.9)
    obj.name = name
    return obj


def pillar(x=0.0, y=-2.0, width=0.6):
    return block((x, y, 1.5), (width, width, 3))


def hidden_frames(shot, subject, colliders, point=(0, 0, 0), per_frame=8):
    found, keys = [], key_times(shot)
    grid = np.arange(per_frame, scene().frame_end * per_frame + 1) / per_frame
    for frame in np.unique(np.concatenate([grid, keys, (keys[1:] + keys[:-1]) / 2])):
        seen = on_frame(subject, frame, point() if callable(point) else point)
        if pierces(seen, np.array(shot.matrix_world.translation, float), triangles_of(*colliders)):
            found.append(frame)
    return found


def distances(shot, subject, point=(0, 0, 0)):
    return np.linalg.norm(trail(shot, 0, 8, 193) - trail(subject, 0, 8, 193, point), axis=1)


def test_it_comes_in_early_along_the_line_and_eases_out_again():
    subject, post = add("Subject", location=(0, 0, 1)), pillar()
    shot = camera(subject, PASSING)
    wished = trail(shot, 0, 8, 193)
    assert hidden_frames(shot, subject, [post], per_frame=1)
    assert not bake(shot, post)
    path = trail(shot, 0, 8, 193)
    assert not hidden_frames(shot, subject, [post]) and keeps_the_promise(shot, 0.2, [post])
    assert path[:48] == about(wished[:48]) and path[-48:] == about(wished[-48:])
    assert np.cross(path - (0, 0, 1), wished - (0, 0, 1)) == about(np.zeros((193, 3)), 5e-3)
    assert np.linalg.norm(np.diff(path, 2, axis=0), axis=1).max() * 24**2 < 16
    assert 1.3 < distances(shot, subject).min() < 1.5 and len(key_times(shot)) <= 16
    clear(shot)
    assert trail(shot, 0, 8, 193) == about(wished)


def test_it_keeps_its_own_keys_where_nothing_hides_the_subject():
    shot = camera(add("Subject", location=(0, 0, 1)), PASSING, "BEZIER")
    wished = trail(shot, 0, 8)
    assert not bake(shot, pillar(y=2), pillar(y=-4.6), ground())
    assert trail(shot, 0, 8) == about(wished) and len(key_times(shot)) == 2


def test_a_row_of_thin_posts_brings_it_in_once():
    subject, posts = add("Subject"), [pillar(x, width=0.002) for x in np.arange(-3, 3.1, 1.5) + 0.0123]
    key(subject, "location", {1: (-8, 0, 1), 193: (8, 0, 1)})
    shot = camera(subject, PASSING)
    assert not bake(shot, *posts)
    gaps = distances(shot, subject)
    assert gaps[[0, -1]] == about((4, 4)) and gaps[61:133] == about(np.full(72, 1.79), 0.01)
    assert keeps_the_promise(shot, 0.2, posts) and len(key_times(shot)) <= 12


def test_a_figure_is_seen_at_its_middle_and_does_not_hide_itself():
    subject, kerb, post, trigger = figure(), block((0, -1, 0.1), (30, 0.1, 0.2)), pillar(), pillar(-2.5)
    hat = block((0, -0.2, 1), 0.3)
    hat.parent, trigger.carom_collider.response = subject, "TRIGGER"
    shot = camera(subject, PASSING)
    wished = trail(shot, 0, 8)
    assert not bake(shot, subject, hat, kerb, trigger, ground())
    assert trail(shot, 0, 8) == about(wished)
    assert not bake(shot, post) and not hidden_frames(shot, subject, [post, kerb], (0, 0, 0.9))


def test_an_empty_in_a_figure_is_part_of_that_but_not_of_a_room():
    head, room = add("Head", location=(0, 0, 1.6), parent=(body := figure())), block((0, 0, 1), (30, 6, 4))
    shot = camera(head, {1: (-8, -1, 1), 97: (0, -5, 1), 193: (8, -1, 1)})
    wished = trail(shot, 0, 8)
    assert not bake(shot, body) and trail(shot, 0, 8) == about(wished)
    body.location.z = 9.0
    shot.carom.sight_subject = mark = add("Mark", parent=room)
    assert not bake(shot, room) and not hidden_frames(shot, mark, [room])


def rig():
    armature = add("Rig", bpy.data.armatures.new("Rig"))
    choose(armature)
    bpy.ops.object.mode_set(mode="EDIT")
    bone = armature.data.edit_bones.new('a "hip"')
    bone.head, bone.tail = (0, 0, 1), (0, 1, 1)
    bpy.ops.object.mode_set(mode="OBJECT")
    skin = figure()
    skin.parent, skin.modifiers.new("Rig", "ARMATURE").object = armature, armature
    skin.vertex_groups.new(name='a "hip"').add(range(8), 1.0, "REPLACE")
    key(armature.pose.bones[0], "location", {1: (-8, 0, 0), 193: (8, 0, 0)})
    return armature, skin


@pytest.mark.parametrize("bone", ['a "hip"', ""])
def test_a_rig_that_walks_by_its_bones(bone):
    (armature, skin), post = rig(), pillar(4)
    shot = camera(armature, PASSING, sight_bone=bone)
    assert not bake(shot, post, skin) and after(shot, 2) == about((-4, -4, 1))
    assert after(shot, 6)[:2] == about((4, -1.46), 0.04)


@pytest.mark.parametrize("speed", [1.5, 200.0])
@pytest.mark.parametrize("deforms", [False, True])
def test_a_collider_that_moves_across_the_line(speed, deforms):
    subject, bar = add("Subject", location=(0, 0, 1)), sheet((0, -2, 1), (0.02, 0, 0), (0, 0, 2))
    ends = {1: -4.003 * speed, 193: 3.997 * speed}
    if deforms:
        bar.shape_key_add()
        shape = bar.shape_key_add()
        for still, moved in zip(bar.data.shape_keys.key_blocks[0].data, shape.data, strict=True):
            still.co.x, moved.co.x = still.co.x + ends[1], moved.co.x + ends[193]
        key(shape, "value", {1: 0.0, 193: 1.0})
    else:
        key(bar, "location", {frame: (x, -2, 1) for frame, x in ends.items()})
    shot = camera(subject)
    shot.location = (0, -4, 1)
    assert not bake(shot, bar)
    assert after(shot, 4.003) == about((0, -1.79, 1), 0.01) and after(shot, 1) == about((0, -4, 1))
    assert stays_clear([shot], 0.2, [bar], 1) and len(key_times(shot)) <= 10


def test_an_orbit_that_swings_through_the_walls_of_a_room():
    subject, room, pivot = figure(), block((1, 0, 1.5), (9, 4, 3)), add("Pivot")
    key(pivot, "rotation_euler", {1: (0, 0, 0), 193: (0, 0, math.tau)})
    shot = camera(subject)
    shot.parent, shot.location = pivot, (4, 0, 1.6)
    assert not bake(shot, room)
    assert not hidden_frames(shot, subject, [room], (0, 0, 0.9)) and keeps_the_promise(shot, 0.2, [room])
    assert len(key_times(shot)) <= 30


def doorway():
    return [block((0, side * 3.45, 1.5), (0.1, 6, 3)) for side in (-1, 1)] + [block((0, 0, 2.5), (0.1, 0.9, 1))]


def test_a_camera_parented_to_a_figure_goes_through_the_door_after_it():
    subject, walls = launch(figure(), (1, 0, 0), mode="FOLLOW", shape="CAPSULE"), doorway()
    key(subject, "location", {1: (-4, 0, 0), 97: (0, 0.25, 0), 193: (8, 0, 0)})
    shot = camera(subject)
    shot.parent, shot.location = subject, (-3, 1, 2.4)
    shot.carom.sight_ease = math.nan
    choose(shot, subject, *walls)
    before = scene_dump()
    assert "not a number" in refusal(shot, subject, *walls) and scene_dump() == before
    shot.carom.sight_ease = 1.0
    assert not bake(shot, subject, *walls) and after(shot, 8) == about((5, 1, 2.4))
    assert not hidden_frames(shot, subject, walls, (0, 0, 0.9)) and keeps_the_promise(shot, 0.2, walls)
    together = key_dump(shot)
    bake(subject)
    bake(shot)
    assert key_dump(shot) == together and not changes(shot) and not changes(subject)


def test_a_camera_gives_way_to_the_body_that_it_rides_on():
    subject = launch(add("Ball"), (1, 0, 0), mode="SLIDE", radius=0.6)
    shot = camera(subject, {1: (-2, 0.5, 0), 193: (2, 0.5, 0)})
    shot.parent = subject
    bake(shot, subject, ground(-2))
    bake(subject)
    assert after(subject, 8) == about((8, 0, 0)) and stay_apart([shot, subject], 2)


@pytest.mark.slow
@pytest.mark.parametrize("ramp", [False, True])
@pytest.mark.parametrize("mode", ["SLIDE", "FOLLOW"])
def test_a_subject_in_the_same_bake_is_seen_where_that_takes_it(mode, ramp):
    subject = launch(figure((-8, 1, 0)), (2, -0.3, 0), mode=mode, shape="CAPSULE")
    colliders = [block((0, -0.3, 0.1), (40, 0.1, 0.4)), pillar(1)]
    if mode == "FOLLOW":
        key(subject, "location", {1: (-8, 1, 0), 97: (0, -0.6, 0), 193: (8, 1, 0)})
    if ramp:
        key(scene().carom, "time_scale", {1: 1.0, 60: 1.5, 90: 0.0, 100: 0.0, 193: 1.2})
    shots = [camera(subject, PASSING, name=name, collide_bodies=name == "A") for name in "AZ"]
    assert not bake(*shots, subject, *colliders)
    first, together = key_dump(shots[0]), trail(shots[0], 0, 8)
    assert not hidden_frames(shots[0], subject, colliders, (0, 0, 0.9), 4) and distances(shots[0], subject).min() < 3
    assert trail(shots[1], 0, 8) == about(together)
    bake(subject, *shots)
    assert key_dump(shots[0]) == first and not changes(shots[0])
    bake(shots[0])
    assert trail(shots[0], 0, 8) == about(together, 2e-3)


def test_it_keeps_out_of_a_subject_that_is_a_body():
    subject = launch(add("Ball", location=(-8, 0, 1)), (2, 0, 0), mode="SLIDE", radius=0.6)
    shot = camera(subject, PASSING, sight_distance=0.0)
    assert not bake(shot, subject, pillar(y=-1.4)) and stay_apart([shot, subject], 2)


@pytest.mark.parametrize("keys", [{1: (0, -4, 1), 97: (0, 4, 1)}, {1: (0, 4, 1), 97: (0, -4, 1)}])
def test_a_cut_stays_a_cut(keys):
    subject, post = add("Subject", location=(0, 0, 1)), pillar()
    shot = camera(subject, keys, "CONSTANT")
    assert not bake(shot, post) and not hidden_frames(shot, subject, [post])
    for frames, place in zip(((1, 96.99), (97, 193)), keys.values(), strict=True):
        assert [on_frame(shot, frame)[1] for frame in frames] == about([max(place[1], -1.49)] * 2, 1e-3)
    assert len(key_times(shot)) <= 6


def test_a_subject_that_is_cut_to_another_place():
    subject, post = add("Subject"), pillar()
    key(subject, "location", {1: (6, 0, 1), 97: (0, 0, 1)}, "CONSTANT")
    shot = camera(subject, {1: (0, -4, 1)})
    assert not bake(shot, post) and not hidden_frames(shot, subject, [post])
    assert on_frame(shot, 96.99) == about((0, -4, 1)) and on_frame(shot, 97) == about((0, -1.49, 1), 1e-3)


def test_it_keeps_its_least_distance_and_names_the_frames_in_which_it_cannot_see():
    subject, post = add("Subject", location=(0, 0, 1)), pillar()
    shot = camera(subject, PASSING, sight_distance=2.5)
    wished = trail(shot, 0, 8)
    first, last = map(
        int, re.search(r'cannot keep "Subject" in sight in frames (\d+) to (\d+)', bake(shot, post)).groups()
    )
    hidden = hidden_frames(shot, subject, [post])
    assert (first, last) == (math.floor(hidden[0]), math.ceil(hidden[-1])) and trail(shot, 0, 8) == about(wished)


def test_a_wall_that_leaves_no_room_at_the_least_distance_is_told_of():
    subject, wall = add("Subject"), sheet((0, -1, 0), (9, 0, 0), (0, 0, 9))
    key(subject, "location", {1: (0, 5, 1), 97: (0, -0.3, 1), 193: (0, 5, 1)})
    shot = camera(subject, sight_distance=1.0)
    key(shot, "location", {1: (0, 1, 1), 97: (0, -4.3, 1), 193: (0, 1, 1)})
    assert "has no room at Least Distance" in bake(shot, wall)
    assert keeps_the_promise(shot, 0.2, [wall]) and not hidden_frames(shot, subject, [wall])


def test_a_camera_that_walks_comes_in_from_the_ground():
    subject, colliders = add("Subject", location=(0, 0, 1)), [ground(), pillar()]
    shot = camera(subject, PASSING, use_gravity=True)
    assert not bake(shot, *colliders) and after(shot, 8) == about((8, -4, 0.2), 1e-3)
    assert not hidden_frames(shot, subject, colliders) and keeps_the_promise(shot, 0.2, colliders)


def changes(obj):
    bpy.context.view_layer.update()
    return internal("scene.staleness.bake_inputs").Inputs(scene(), bpy.context.view_layer).changes(obj)


def test_moving_the_subject_outdates_the_bake_and_the_preview_follows():
    subject, post = add("Subject", location=(0, 0, 1)), pillar()
    shot = camera(subject, PASSING)
    shot.constraints.clear()
    bake(shot, post)
    show(50)
    before = picture(shot)
    assert not changes(shot)
    subject.location.x = 1.0
    assert changes(shot) == ["subject"] and repr(picture(shot)) != repr(before)


def test_a_subject_that_cannot_be_used_is_refused():
    armature, post = rig()[0], pillar()
    shot = camera(armature, PASSING, sight_bone="tail")
    assert 'has no bone "tail"' in refusal(shot, post)
    shot.carom.sight_subject = add("Child", parent=shot)
    assert '"Child" moves with "Camera"' in refusal(shot, post)
    shot.carom.sight_subject = subject = add("Subject")
    bake(shot, post)
    for delete in (scene().collection.objects.unlink, bpy.data.objects.remove):
        delete(subject)
        choose(shot)
        before = scene_dump()
        assert 'The subject of "Camera" is missing or has been deleted' in refusal(shot)
        assert changes(shot) and scene_dump() == before
    other = camera(shot, {1: (0, 5, 1)}, name="Other")
    shot.carom.sight_subject = other
    assert "each wait for the path of a subject" in refusal(shot, other)
