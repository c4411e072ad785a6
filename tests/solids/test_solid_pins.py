"""Pins and aiming, on solids and on balls among them, as Blender plays the bakes."""

import math

import bpy
import numpy as np
import pytest

from support.aiming import aim_at, solve, unsolved
from support.build import add, bake, ball, block, choose, ground, launch, polygons, primitive, scene
from support.pinning import direct, meets_its_pins, pin, refused, solution_of
from support.playback import about, key_dump, matrix_on, on_frame
from support.shots import load, save

HALF = 0.008
SIDES = {"X": (1, 0, 0), "Y": (0, 1, 0), "Z": (0, 0, 1)}
SIDES |= {f"NEGATIVE_{name}": np.negative(axis) for name, axis in SIDES.items()}


@pytest.fixture(autouse=True)
def short_scene(blank_scene):
    scene().frame_end = 30


def solid(obj, name, velocity, **settings):
    obj.name = name
    return launch(obj, velocity, **{"mode": "ROLL", "mass": 0.005, "restitution": 0.3, **settings})


def die(location=(0, 0, 0.06), velocity=(0.4, 0, 0), **settings):
    return solid(block(location, 2 * HALF), "Die", velocity, **{"spin": (15, 25, 9), **settings})


def lying_die(location=(0, 0, HALF), **settings):
    return die(location, (0, 0, 0), spin=(0, 0, 0), **settings)


def coin():
    disc = primitive("cylinder", vertices=16, radius=0.012, depth=0.002, location=(0, 0, 0.03))
    return solid(disc, "Coin", (0.1, 0, 0.8), spin=(40, 3, 0), restitution=0.1)


def flap():
    board = block((0.2, 0, 0.1), (0.004, 0.1, 0.16))
    return solid(board, "Flap", (0, 0, 0), shape="MESH", joint="HINGE", mass=0.05, restitution=0.8)


def marble(location, velocity, **settings):
    return ball(location, velocity, HALF, **{"mode": "ROLL", "mass": 0.005, **settings})


def tilt_of(obj, side, up=(0, 0, 1)):
    """The degrees between a side and `up` in the end."""
    facing = matrix_on(obj, scene().frame_end)[:3, :3] @ SIDES[side]
    return math.degrees(math.acos(min(facing @ up / np.linalg.norm(facing), 1)))


def side_up(obj):
    return min(SIDES, key=lambda side: tilt_of(obj, side))


def lies_with(obj, side, height=HALF):
    end = scene().frame_end
    assert tilt_of(obj, side) < 1 and on_frame(obj, end)[2] == about(height)
    assert matrix_on(obj, end - 1) == about(matrix_on(obj, end), 1e-5)
    return True


def struck_by(obj):
    return [event.other for event in obj.carom.events()]


@pytest.mark.slow
@pytest.mark.parametrize("side", SIDES)
def test_a_thrown_die_lands_with_each_side_up(side):
    body = die()
    pin(body, "REST", None, side_up=side)
    direct(body, ground())
    assert lies_with(body, side) and body.carom.spin[:] == (15, 25, 9)


@pytest.mark.slow
@pytest.mark.parametrize("side", ["Z", "NEGATIVE_Z"])
def test_a_tossed_coin_lands_heads_or_tails(side):
    body = coin()
    pin(body, "REST", None, side_up=side)
    direct(body, ground())
    assert lies_with(body, side, 0.001)


@pytest.mark.slow
def test_the_side_is_the_objects_own_though_it_is_turned_and_mirrored():
    body = die(solve_spin=True)
    body.rotation_euler, body.scale.x = (0.4, 2, 1), -2 * HALF
    pin(body, "REST", None, side_up="X")
    direct(body, ground())
    assert lies_with(body, "X")


@pytest.mark.slow
def test_a_die_lands_in_a_trigger_with_a_side_up():
    body, tray = die(), block((0, 0.2, 0.02), (0.2, 0.2, 0.1))
    tray.carom_collider.response = "TRIGGER"
    pin(body, "REST", tray, side_up="Y")
    direct(body, ground())
    assert lies_with(body, "Y") and np.abs(on_frame(body, 30)[:2] - (0, 0.2)).max() < 0.1


@pytest.mark.slow
def test_a_block_slides_to_a_point():
    body = die((0, 0, HALF), spin=(0, 0, 0), friction=0.3)
    pin(body, "REST", (0.03, 0.02, HALF), side_up="Z")
    direct(body, ground())
    assert lies_with(body, "Z") and on_frame(body, 30) == about((0.03, 0.02, HALF), 1e-3)


@pytest.mark.slow
def test_a_die_that_lies_alone_is_tossed():
    body = lying_die(solve_spin=True)
    pin(body, "REST", None, side_up="NEGATIVE_Z")
    direct(body, ground())
    assert lies_with(body, "NEGATIVE_Z") and body.carom.speed > 0


def knocked_off_a_post(**settings):
    """A marble, a die that it knocks down, and the colliders."""
    post, body = block((0, 0, 0.04), (0.01, 0.01, 0.08)), lying_die((0, 0, 0.08 + HALF), restitution=0.45)
    body.rotation_euler.z, body.carom.nudge_angle = 0.3, math.radians(15)
    return marble((-0.04, 0.002, 0.11), (0.6, 0, 0), **settings), body, post, ground()


@pytest.mark.slow
@pytest.mark.parametrize("may_launch", [False, True])
def test_a_die_that_is_knocked_lands_on_another_side_and_is_not_launched_itself(may_launch):
    striker, body, *colliders = knocked_off_a_post(solve_launch=may_launch)
    scene().frame_end = 37
    bake(body, striker, *colliders)
    side = "X" if side_up(body) != "X" else "Y"
    pin(body, "REST", None, side_up=side)
    direct(body, striker, *colliders)
    assert lies_with(body, side) and body.carom.speed == 0 and struck_by(body)[0] == striker.name
    assert on_frame(body, 1.9) == about((0, 0, 0.08 + HALF)) and (may_launch or striker.carom.speed == about(0.6))


@pytest.mark.slow
def test_two_dice_both_land_on_six():
    first, second = die(), die((0, 0.3, 0.07))
    for body in (first, second):
        pin(body, "REST", None, side_up="Z")
    direct(first, second, ground())
    assert lies_with(first, "Z") and lies_with(second, "Z")


@pytest.mark.slow
def test_a_solved_throw_holds_in_each_later_bake_and_in_a_saved_file(tmp_path):
    floor, body = ground(), die()
    bake(body, floor)
    pin(body, "REST", None, side_up=(side := "X" if side_up(body) != "X" else "Y"))
    direct(body, floor)
    solution, keys = solution_of(body), key_dump(body)
    direct(body, floor)
    assert solution_of(body) == solution
    objects = load(save(tmp_path / "die.blend"))
    body = objects["Die"]
    assert not bake(body, objects["Ground"]) and key_dump(body) == keys
    assert not bake(die((0, 0.5, 0.06)), body, objects["Ground"]) and lies_with(body, side)


@pytest.mark.slow
def test_next_solution_finds_another_throw_with_the_same_side_up():
    floor, body = ground(), die()
    pin(body, "REST", None, side_up="Z")
    direct(body, floor)
    place = on_frame(body, 30)
    assert bpy.ops.carom.next_solution() == {"FINISHED"}
    assert not bake(body, floor) and lies_with(body, "Z") and math.dist(on_frame(body, 30), place) > 1e-3


def test_the_bake_warns_once_a_change_has_left_another_side_up():
    floor, body = ground(), die(velocity=(0, 0, 0), spin=(0, 0, 0))
    pin(body, "REST", None, side_up="Z")
    direct(body, floor)
    bpy.ops.carom.clear()
    body.rotation_euler.x = math.pi
    assert '"Die" misses pin 1 (Z up). Press Solve' in bake(body, floor) and lies_with(body, "NEGATIVE_Z")
    assert body.carom.last_bake.pin_results().frames == [None]


def test_a_side_is_up_on_a_slope_that_the_die_lies_on():
    slope, body = ground(), lying_die((HALF * math.sin(0.2), 0, HALF * math.cos(0.2)))
    slope.rotation_euler.y = body.rotation_euler.y = 0.2
    pin(body, "REST", None, side_up="Z")
    assert not bake(body, slope) and tilt_of(body, "Z") == about(math.degrees(0.2), 0.1)


def test_the_menu_adds_a_rest_with_a_side_and_no_place():
    scene().frame_end = 4
    choose(body := die(), ground())
    assert bpy.ops.carom.add_pin(kind="REST", use_side=True) == {"FINISHED"}
    assert bpy.ops.carom.add_pin(kind="REST") == {"FINISHED"}
    assert [(each.side_up, bool(each.target)) for each in body.carom.pins] == [("Z", False), ("ANY", True)]


def spike():
    """It cannot stand on its tip, which is at -Z."""
    points = [(-0.01, -0.01, 0.01), (0.01, -0.01, 0.01), (0.01, 0.01, 0.01), (-0.01, 0.01, 0.01), (0, 0, -0.03)]
    faces = [(1, 0, 4), (2, 1, 4), (3, 2, 4), (0, 3, 4), (0, 1, 2), (0, 2, 3)]
    return solid(polygons(points, faces, location=(0, 0, 0.04), rotation_euler=(2, 0, 0)), "Spike", (0.1, 0, 0))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("make", "side", "place", "remedy"),
    [
        (lambda: marble((0, 0, 0.1), (1, 0, 0)), "Z", None, "A sphere has no sides. Set Side Up to Any"),
        (flap, "X", None, "A part on a joint does not land on a side. Set Side Up to Any"),
        (spike, "Z", None, "It has no face to lie on with that side up. Choose another Side Up"),
        (coin, "X", None, "It would have to land on a narrow side, and stay there. Choose another Side Up"),
        (die, "Y", (0.1, 0.1, HALF), "can seldom be steered to a point. Clear the pin's Target"),
        (die, "ANY", (0.1, 0.1, 0.1), "It cannot lie with its centre of mass so high. Move the target down"),
        (die, "ANY", (0.1, 0.1, 0), 'Its centre of mass cannot get so near to "Ground": move the target away'),
        (lambda: lying_die(solve_launch=False), "X", None, "Tick Change Launch"),
    ],
)
def test_a_rest_that_cannot_be_is_refused_with_a_remedy(make, side, place, remedy):
    body = make()
    pin(body, "REST", place, side_up=side)
    text = refused(body, ground())
    assert f'"{body.name}"' in text and remedy in text


def test_a_die_without_a_floor_is_refused():
    scene().frame_end = 6
    pin(body := die(), "REST", None, side_up="Z")
    assert "It has nothing to land on. Select a floor too" in refused(body)


@pytest.mark.slow
def test_a_die_that_is_only_shoved_is_not_turned_over():
    scene().frame_end = 8
    body, striker = lying_die(), marble((-0.02, 0, HALF), (0.3, 0, 0), solve_launch=False)
    pin(body, "REST", None, side_up="NEGATIVE_Z")
    text = refused(body, striker, ground())
    assert '"Die"' in text and "let it fall further so that it tumbles. It lies still until it is struck" in text


@pytest.mark.slow
def test_a_die_passes_a_point_on_its_frame_and_then_lands_on_six():
    body = die(solve_spin=True)
    pin(body, "PASS", (0.05, 0.01, 0.04), 3)
    pin(body, "REST", None, side_up="Z")
    direct(body, ground())
    assert meets_its_pins(body) and lies_with(body, "Z")


@pytest.mark.slow
def test_a_die_lands_where_its_impact_has_been_moved_to():
    scene().frame_end = 8
    floor, body = ground(), die()
    bake(body, floor)
    place = on_frame(body, body.carom.events()[0].frame) + np.array((0.01, 0.015, 0))
    pin(body, "IMPACT", place)
    direct(body, floor)
    assert min(math.dist(on_frame(body, event.frame), place) for event in body.carom.events()) < 1e-3


@pytest.mark.slow
@pytest.mark.parametrize("by", ["pin", "target"])
def test_a_die_is_thrown_at_a_post(by):
    scene().frame_end = 8
    post, body = block((0.1, 0.1, 0.05), (0.03, 0.03, 0.1)), die(velocity=(2, 0, 0))
    if by == "pin":
        pin(body, "STRIKE", post)
    else:
        body.carom.aim_target, body.carom.aim_strike = post, True
    direct(body, ground(), post)
    assert post.name in struck_by(body)


@pytest.mark.slow
def test_a_die_is_aimed_at_a_target():
    scene().frame_end = 8
    floor, body = ground(), die()
    aim_at(body, (0.1, 0.1, 0.1), frame=5)
    solve(body, floor)
    bake(body, floor)
    assert on_frame(body, 5) == about((0.1, 0.1, 0.1), 1e-3)


@pytest.mark.slow
def test_a_marble_is_pinned_to_strike_a_flap_which_then_swings():
    scene().frame_end = 10
    board, body = flap(), marble((0, 0.1, 0.16), (2, 0, 0))
    pin(body, "STRIKE", board)
    direct(body, board, ground())
    assert "Flap" in struck_by(body) and tilt_of(board, "Z") > 1


@pytest.mark.slow
@pytest.mark.parametrize("by", ["pin", "target"])
def test_a_marble_comes_off_a_flap_that_gives_way_and_passes_a_point(by):
    scene().frame_end = 10
    floor, board, body = ground(), flap(), marble((0.1, 0, 0.15), (2, 0, 0), restitution=0.8)
    bake(body, board, floor)
    place = on_frame(body, 4) + np.array((0, 0.01, 0.005))
    if by == "pin":
        pin(body, "STRIKE", board)
        pin(body, "PASS", place, 4)
    else:
        aim_at(body, place, impacts=1, frame=4)
    direct(body, board, floor)
    assert on_frame(body, 4) == about(place, 1e-3) and struck_by(body)[0] == "Flap" and tilt_of(board, "Z") > 1


def test_a_part_on_a_joint_is_not_aimed_and_passes_no_point():
    scene().frame_end = 6
    floor, board = ground(), flap()
    board.carom.aim_target = add("Target")
    assert '"Flap" is on a joint, so it cannot be aimed. Aim what strikes it' in unsolved(board, floor)
    board.carom.aim_target = None
    pin(board, "PASS", (0.1, 0, 0.1))
    assert "Its joint keeps its origin from there. Make the pin a Strike" in refused(board, floor)


@pytest.mark.parametrize("wish", ["hold", "loop"])
def test_a_solid_is_not_held_and_does_not_loop(wish):
    body = die(shape="MESH", use_loop=wish == "loop")
    if wish == "hold":
        pin(body, "HOLD", (0.1, 0, 0.1), 6)
    text = refused(body, ground())
    assert '"Die"' in text and "Shape to Sphere" in text


@pytest.mark.parametrize(("aside", "is_taken_in"), [(0.04, True), (1, False)])
def test_a_die_with_a_pin_takes_in_only_the_baked_bodies_that_come_near(aside, is_taken_in):
    floor, other, body = ground(), marble((0, aside, HALF), (0, 0, 0)), lying_die()
    bake(other, floor)
    pin(body, "REST", None, side_up="Z")
    launch(other, (-0.1, 0, 0))
    bake(body, floor)
    assert (on_frame(other, 30)[0] < -0.01) == is_taken_in
