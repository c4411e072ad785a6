"""A shot is revised in a scene as people leave it: with hidden, overridden, kept, copied and retimed bodies."""

import sys

import bpy
import numpy as np
import pytest

import checkout
from support.build import add, bake, ball, choose, clear, collection, ground, key, launch, primitive, scene
from support.busy import named, out_of_date, save
from support.emitting import emit, pellet
from support.playback import about, key_times, on_frame, show


def roller(location=(0, 0, 1), velocity=(2, 0, 0), name="Ball", **settings):
    body = primitive("uv_sphere", radius=0.25, location=location)
    body.name = name
    return launch(body, velocity, **({"mode": "ROLL"} | settings))


def puck(name, x, speed=0.0):
    body = ball((x, 0, 0), (speed, 0, 0), mode="ROLL", restitution=1, friction=0)
    body.name, scene().gravity = name, (0, 0, 0)
    return body


def keep(frame, body):
    show(frame)
    choose(body)
    assert bpy.ops.carom.keep_and_continue() == {"FINISHED"}


def go_back(body):
    choose(body)
    assert bpy.ops.carom.previous_shot() == {"FINISHED"}


def nearest(a, b):
    return min(np.linalg.norm(on_frame(a, f) - on_frame(b, f)) for f in range(1, scene().frame_end + 1))


@pytest.mark.parametrize("how", ["object", "collection", "excluded"])
def test_the_command_keeps_the_start_of_a_hidden_body(how, tmp_path):
    def hide(flag):
        if how == "excluded":
            bpy.context.view_layer.layer_collection.children["Balls"].exclude = flag
        else:
            (named("Ball") if how == "object" else bpy.data.collections["Balls"]).hide_viewport = flag

    body = roller()
    bake(body, ground())
    collection("Balls", body)
    show(30)
    hide(True)
    show(1)
    shot, output = save(tmp_path / "shot.blend"), str(tmp_path / "baked.blend")
    assert sys.modules[checkout.MODULE].main(["bake", str(shot), "--output", output, "--strict"]) == 0
    bpy.ops.wm.open_mainfile(filepath=output)
    hide(False)
    assert on_frame(named("Ball"), 1) == about((0, 0, 1))


def test_a_hidden_ball_that_is_taken_in_keeps_its_start():
    cue, other = puck("Cue", 0, 2), puck("Other", 2)
    bake(cue, other)
    show(45)
    other.hide_viewport = True
    show(1)
    bake(cue)
    other.hide_viewport = False
    assert on_frame(other, 1) == about((2, 0, 0))


def test_a_ball_that_is_shown_again_keeps_its_start():
    body = roller()
    bake(body, ground())
    show(30)
    body.hide_viewport = True
    show(10)
    body.hide_viewport = False
    bake(body)
    assert on_frame(body, 1) == about((0, 0, 1))


def test_a_fresh_override_keeps_its_start(tmp_path):
    body, floor = roller(), ground()
    bake(body, floor)
    collection("Shot", body, floor)
    show(49)
    library = save(tmp_path / "library.blend")
    bpy.ops.wm.read_homefile(use_empty=True)
    scene().frame_end = 49
    with bpy.data.libraries.load(str(library), link=True) as (_, wanted):
        wanted.collections = ["Shot"]
    wanted.collections[0].override_hierarchy_create(scene(), bpy.context.view_layer, do_fully_editable=True)
    body = scene().objects["Ball"]
    bake(body)
    assert on_frame(body, 1) == about((0, 0, 1))


@pytest.mark.parametrize("last, edited", [(8, 8), (20, 1)])
def test_an_edited_lead_in_moves_the_start(last, edited):
    body = roller(use_scene_range=False, frame_start=10, frame_end=49)
    key(body, "location", {1: (-1, 0, 1), last: (1, 0, 1)})
    bake(body, ground())
    show(edited)
    body.location.y = 4
    body.keyframe_insert("location")
    bake(body)
    assert on_frame(body, 9.9)[1] > 2
    assert on_frame(body, 10) == about(on_frame(body, 9.9), 0.05)


@pytest.mark.parametrize("where", ["nla", "shape key", "sub-collection"])
def test_emitting_again_spares_a_body_that_the_artist_has_made_their_own(where):
    source, floor = pellet(location=(0, 0, 1)), ground()
    hero = emit(source, floor, count=3)[0]
    hero.name = "Hero"
    if where == "nla":
        key(donor := add("Donor"), "scale", {1: (1, 1, 1), 9: (2, 2, 2)})
        hero.animation_data.nla_tracks.new().strips.new("Grow", 1, donor.animation_data.action)
    elif where == "shape key":
        hero.data = hero.data.copy()
        hero.shape_key_add()
        hero.shape_key_add().keyframe_insert("value", frame=3)
    else:
        bpy.data.collections["Pellet Emission"].children.link(collection("Keepers", hero, linked=False))
    emit(source, floor, count=3)
    assert "Hero" in bpy.data.objects


def test_hand_keys_on_both_ends_of_a_straight_flight_survive_clear():
    body = roller(mode="REFLECT")
    bake(body, ground())
    for frame in (1, 49):
        show(frame)
        body.location.z = 3
        body.keyframe_insert("location")
    clear(body)
    assert list(key_times(body)) == [1, 49]


def test_going_back_past_a_shot_that_the_other_ball_has_kept_since():
    cue, other = puck("Cue", 0, 2), puck("Other", 2)
    bake(cue, other)
    keep(30, cue)
    bake(cue)
    keep(40, other)
    bake(other)
    with pytest.raises(RuntimeError, match='"Other" was kept together with "Cue", and again at frame 40'):
        go_back(cue)
    go_back(other)
    go_back(cue)
    assert on_frame(cue, 49) == about((1.5, 0, 0), 1e-2)


def test_a_kept_ball_that_is_moved_on_a_later_frame_starts_there():
    body = roller()
    bake(body, ground())
    keep(20, body)
    show(30)
    body.location = (5, 5, 2)
    bake(body)
    assert on_frame(body, 20) == about((5, 5, 2))


@pytest.mark.parametrize("why", ["longer scene", "pushed down"])
def test_a_later_ball_does_not_pass_through_a_baked_one(why):
    first = puck("First", 2)
    bake(first)
    if why == "longer scene":
        scene().frame_end = 100
    else:
        data = first.animation_data
        data.nla_tracks.new().strips.new("Take", 1, data.action)
        data.action = None
    later = puck("Later", -4 if why == "longer scene" else 0, 2)
    assert ("First" in bake(later)) == (why == "pushed down") and nearest(first, later) > 0.49


def test_a_locked_take_that_is_hidden_everywhere_is_left_out():
    old = puck("Old", 2)
    bake(old)
    old.carom.locked = old.hide_viewport = old.hide_render = True
    new = puck("New", 0, 2)
    bake(new)
    assert on_frame(new, 49) == about((4, 0, 0))


def test_a_new_ball_baked_with_an_old_one_gets_its_floor():
    old = roller((0, 0, 0.25), (3, 0, 0), "Old")
    bake(old, ground())
    new = roller((1.5, 0, 0.25), (0, 0, 0), "New")
    assert not bake(new, old) and on_frame(new, 49)[2] == about(0.25, 1e-3)


@pytest.mark.parametrize("deed", ["clear", "keep"])
def test_a_ball_that_was_never_met_is_not_outdated(deed):
    near, far = roller(name="Near"), roller((0, 9, 1), name="Far")
    bake(near, far, ground())
    if deed == "clear":
        clear(near)
    else:
        keep(20, near)
        bake(near)
    assert not out_of_date(far)


def test_going_back_in_a_copied_scene_takes_its_kept_traces_along():
    body = roller(use_path=True, use_points=True)
    bake(body, ground())
    keep(20, body)
    bake(body)
    bpy.ops.scene.new(type="FULL_COPY")
    go_back(twin := scene().objects["Ball.001"])
    clear(twin)
    assert sorted(scene().objects.keys()) == ["Ball.001", "Ground.001"]


def test_a_round_number_that_is_typed_in_is_a_move_although_it_lies_on_the_path():
    body = roller(velocity=(12, 0, 0), mode="REFLECT")
    bake(body, ground())
    body.location.x = 5
    bake(body)
    assert on_frame(body, 1) == about((5, 0, 1))
