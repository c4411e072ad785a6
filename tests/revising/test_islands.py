"""What happens to be selected does not change the world: colliders join, and bodies that meet are baked together."""

import importlib

import bpy
import numpy as np
import pytest

import checkout
from support.aiming import aim_at, solve
from support.build import (
    add,
    bake,
    ball,
    block,
    choose,
    clear,
    collection,
    curves,
    duplicate,
    gliding,
    ground,
    key,
    primitive,
    refusal,
    scene,
    wall_at,
)
from support.busy import bring, named, out_of_date, reopen, save
from support.playback import about, after, key_dump, on_frame, pace, show
from support.previewing import finished, picture


def carom():
    return importlib.import_module(checkout.MODULE)


def puck(x, speed=0.0, y=0.0, name="Puck", **settings):
    """Two of them swap their velocities when they meet head on."""
    body = ball((x, y, 0), (speed, 0, 0), mode="ROLL", restitution=1, friction=0, **settings)
    body.name, scene().gravity = name, (0, 0, 0)
    return body


def remembered(body):
    return sorted(name for name, _ in body.carom.remembered())


def test_a_wall_left_selected_joins_the_floor_and_a_script_replaces_both():
    body, floor, wall = ball((0, 0, 1), (2, 0, 0), mode="ROLL"), ground(), wall_at(2)
    bake(body, floor, wall)
    wall.location.x = 2.5
    assert not bake(body, wall) and after(body, 2)[2] > 0.249 and remembered(body) == ["Ground", "Wall"]
    assert picture(body).end == about(after(body, 2), 1e-3)
    carom().bake([body], colliders=[wall])
    assert after(body, 2)[2] < -10 and remembered(body) == ["Wall"]


def test_a_deleted_collider_leaves_the_list_with_a_word_once_others_are_selected():
    body, floor, wall = ball(velocity=(1, 0, 0)), ground(-1), wall_at(2)
    bake(body, floor, wall)
    bpy.data.objects.remove(floor)
    assert not bake(body, wall) and remembered(body) == ["Wall"]
    assert 'no longer collides with "Ground"' in body.carom.last_bake.notes()[0]


def test_a_library_override_keeps_its_own_colliders(tmp_path):
    body, near, far = ball(velocity=(2, 0, 0)), wall_at(1.25), wall_at(2.25)
    near.name, far.name = "Near", "Far"
    bake(body, near, far)
    collection("Shot", body, near, far)
    library = save(tmp_path / "library.blend")
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    scene().frame_end = 49
    with bpy.data.libraries.load(str(library), link=True) as (_, linked):
        linked.collections = ["Shot"]
    linked.collections[0].override_hierarchy_create(scene(), bpy.context.view_layer, do_fully_editable=True)
    choose(body := bpy.data.objects["Ball", None])
    bpy.ops.carom.forget_collider(index=1)
    bake(body, wall_at(-0.75))
    for _ in range(2):
        reopen(tmp_path / "shot.blend")
        bake(body := bpy.data.objects["Ball", None])
        assert remembered(body) == ["Far", "Wall"] and after(body, 1.5) == about((1, 0, 0))
    bpy.ops.carom.forget_collider()
    bake(body, bpy.data.objects["Near", None])
    reopen(tmp_path / "shot.blend")
    assert remembered(bpy.data.objects["Ball", None]) == ["Near"]


@pytest.mark.parametrize("together", [False, True])
def test_a_cue_ball_strikes_the_baked_balls_in_its_way_and_no_others(together, capfd):
    cue, first, second, aside = puck(-1, 1), puck(0, name="First"), puck(1, name="Second"), puck(0, 1, y=3)
    bake(first, second, aside, *[cue] * together)
    cue.carom.speed, aside.carom.speed, keys = 2, 5, key_dump(aside)
    choose(cue)
    assert finished().pictures[second.session_uid].end == about((4, 0, 0))
    bake(cue)
    assert [after(body, 2)[0] for body in (cue, first, second)] == about([-0.5, 0.5, 4]) and key_dump(aside) == keys
    assert 'Also baked "First", "Second"' in capfd.readouterr().out
    assert bpy.context.selected_objects == [cue] and not any(map(out_of_date, (cue, first, second)))
    assert out_of_date(aside) == ["settings"]


@pytest.mark.parametrize("change", ["aimed away", "renamed", "cleared", "made a ghost"])
def test_a_ball_that_is_no_longer_struck_stays_where_it_is(change):
    cue, other = puck(-1, 2), puck(0)
    bake(cue, other)
    if change == "made a ghost":
        cue.carom.collide_bodies = False
    else:
        cue.carom.direction = (0, 1, 0)
    if change == "renamed":
        cue.name = "Cue"
    elif change == "cleared":
        clear(cue)
    bake(cue)
    assert after(other, 2) == about((0, 0, 0))


@pytest.mark.parametrize("rig", ["moving parent", "turned parent", "off centre", "fast"])
def test_a_baked_ball_is_found_however_it_is_rigged(rig):
    other, speed = puck(0), 600 if rig == "fast" else 2
    if rig == "moving parent":
        other.parent = gliding(add("Tray"), (0, 3, 0))
    elif rig == "turned parent":
        other.parent, other.location = add("Table", location=(0, 5, 0), rotation_euler=(0, 0, np.pi / 2)), (-5, 0, 0)
    elif rig == "off centre":
        other.location.y = 9
        primitive("uv_sphere", radius=0.25, location=(0, -9, 0)).parent = other
        other.carom.property_unset("radius")
    bake(other)
    bake(cue := puck(-1, speed))
    assert after(cue, 2) == about((-0.5, 0, 0), 1e-3) and other.carom.last_bake.impact_count == 1


def test_what_it_cannot_meet_is_left_alone():
    others = [puck(0, collide_bodies=False), puck(1, collision_layers=[False, True] + [False] * 18), puck(2)]
    bake(*others)
    collection("Old take", others[2])
    bpy.context.view_layer.layer_collection.children[0].exclude = True
    for other in others:
        other.carom.speed = 1
    keys = [key_dump(other) for other in others]
    bake(cue := puck(-1, 2))
    assert after(cue, 2) == about((3, 0, 0)) and [key_dump(other) for other in others] == keys


def test_a_second_take_from_the_same_start_leaves_the_first_alone():
    bake(first := puck(0, 1))
    keys, take = key_dump(first), duplicate(first)
    take.carom.speed = 2
    bake(take)
    assert key_dump(first) == keys and after(take, 2) == about((4, 0, 0))


def test_a_body_that_is_taken_in_keeps_its_own_colliders():
    cue, other = puck(-1, 2), puck(0)
    bake(other, wall_at(1.25))
    bake(cue, ground(-5))
    assert remembered(other) == ["Wall"] and after(other, 1) == about((0.5, 0, 0))


def test_a_list_in_a_script_is_baked_as_it_is():
    cue, other = puck(-1, 2), puck(0)
    bake(other)
    assert carom().bake([cue]).bodies == [cue.name] and after(cue, 2) == about((3, 0, 0))


@pytest.mark.parametrize("how", ["baked", "keyed", "still"])
def test_a_locked_body_is_an_obstacle_that_keeps_its_keys(how):
    cue, other, speed = puck(-1.5, 1), puck(1, -1, name="Locked"), 0 if how == "still" else 1
    if how == "baked":
        bake(other)
    elif how == "keyed":
        key(other, "location", {1: (1, 0, 0), 49: (-1, 0, 0)})
    scene().frame_end, other.carom.locked, keys = 49 + 24 * (how == "still"), True, key_dump(other)
    bake(cue, other)
    assert pace(cue, 1.5 if speed else 2.5) == about((-1 - 2 * speed, 0, 0), 1e-3)
    assert [event.other for event in cue.carom.events()] == ["Locked"]
    assert picture(cue).end == about(after(cue, 3), 1e-3)
    assert carom().bake().bodies == [cue.name] and len(cue.carom.events()) == 1
    clear(cue, other)
    assert "Switch off Lock" in refusal(other) and key_dump(other) == keys
    with pytest.raises(carom().RefusalError, match="is locked"):
        carom().bake([other])


def test_locking_a_body_outdates_no_other():
    near, far = puck(0, 1), puck(0, y=9)
    bake(near, ground(-1))
    bake(far)
    far.carom.locked = True
    assert not out_of_date(near)


def test_a_change_to_a_locked_body_outdates_those_that_can_meet_it():
    cue, other = puck(-1.5, 1), puck(0, locked=True)
    bake(cue)
    before = picture(cue).end
    assert not out_of_date(cue)
    other.location.x = 0.25
    assert out_of_date(cue) == ["locked"] and picture(cue).end != before


def test_a_bake_that_the_artist_has_moved_in_time_is_an_obstacle():
    bake(other := puck(0))
    for point in (point for curve in curves(other) for point in curve.keyframe_points):
        point.co.x += 3
    show(1)
    keys, cue = key_dump(other), puck(-1, 1)
    assert "moved in time" in bake(cue) and key_dump(other) == keys and pace(cue, 1) == about((-1, 0, 0))


def test_a_linked_bake_is_an_obstacle(tmp_path):
    bake(puck(0, name="Linked"))
    library = save(tmp_path / "library.blend")
    bpy.data.objects.remove(named("Linked"))
    bring(library, "Linked", how="link")
    cue = puck(-1, 1)
    assert "linked from a library" in bake(cue) and pace(cue, 1) == about((-1, 0, 0))


def test_solve_goes_round_a_baked_ball_in_the_way_and_sets_nothing_of_it():
    """The straight way off the wall at y = 2 passes (2, 1.75) and (3, 0.875)."""
    walls, other = (block((0, y, 0), (20, 1, 2)) for y in (2.5, -3.5)), puck(3, y=0.875, name="Other")
    bake(other)
    keys, cue = key_dump(other), puck(0, 8)
    goal = aim_at(cue, (4, 0, 0), 1)
    cue.carom.direction, walls = (2, 1.75, 0), list(walls)
    solve(cue, *walls)
    assert key_dump(other) == keys
    bake(cue, *walls)
    assert min(np.linalg.norm(on_frame(cue, frame) - goal.location) for frame in np.arange(1, 49, 0.02)) < 0.005


def test_solve_strikes_a_baked_ball_that_is_not_selected_also_after_it_has_been_struck():
    other, cue = puck(2, y=1, name="Other"), puck(0, 4)
    bake(other)
    cue.carom.aim_target, cue.carom.aim_strike, cue.carom.aim_bounces = other, True, 0
    for _ in range(2):
        cue.carom.direction = (1, 0, 0)
        solve(cue)
        bake(cue)
        assert pace(other, 1.5) == about((8 / 5**0.5, 4 / 5**0.5, 0), 1e-2)


def test_solve_leaves_a_baked_target_to_its_keys():
    other, cue = puck(2, 1, y=2, name="Other"), puck(0, 4)
    bake(other)
    cue.carom.aim_target, cue.carom.aim_bounces, cue.carom.aim_frame = other, 0, 25
    *direction, speed = solve(cue)
    assert speed * np.divide(direction, np.linalg.norm(direction)) == about((3, 2, 0), 1e-3)


@pytest.mark.parametrize("is_locked", [False, True])
def test_emitted_bodies_that_collide_meet_a_baked_ball(is_locked):
    other, source = puck(2, name="Other"), puck(0, 4, name="Source")
    bake(other)
    other.carom.locked = is_locked
    choose(source)
    bpy.ops.carom.emit(count=1, spread=0, collide=True)
    (body,) = (obj for obj in scene().objects if obj.carom.last_bake.exists() and obj != other)
    for _ in range(2):
        assert [event.other for event in body.carom.events()] == ["Other"]
        assert pace(other, 1.5) == about((0 if is_locked else 4, 0, 0), 1e-3)
        bpy.ops.carom.bake_emission()
