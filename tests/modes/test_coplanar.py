"""Of two colliders in one plane, the smaller acts. Each case is run with the patch first and last by name."""

import math

import numpy as np
import pytest
from mathutils import Euler

from support import internal
from support.build import (
    GRAVITY,
    add,
    bake,
    ball,
    block,
    collection,
    gliding,
    ground,
    key,
    primitive,
    ribbon,
    scene,
    sheet,
)
from support.playback import about, after, frame_of, pace
from support.rolling import ideal, rolling, weightless

pytestmark = pytest.mark.parametrize("name", ["A Patch", "Z Patch"])

# The floor's diagonal is far from here, so all of a patch is in the middle of one triangle.
X, Y = 3.0, -9.0


def flat(half=1.0):
    return sheet((X, Y, 0), (half, 0, 0), (0, half, 0))


def flush_box():
    """Its sides make it larger in all than the floor."""
    return block((X, Y, -1000), (2, 2, 2000))


def fine_grid():
    return primitive("grid", size=2, x_subdivisions=100, y_subdivisions=100, location=(X, Y, 0))


def upside_down():
    return sheet((X, Y, 0), (0, 1, 0), (1, 0, 0))


SHAPES = [flat, flush_box, fine_grid, upside_down]


def patched(name, shape=flat, **settings):
    """A floor, and a patch from X - 1 to X + 1."""
    floor, patch = ground(reach=20), shape()
    patch.name = name
    for setting, value in settings.items():
        setattr(patch.carom_collider, setting, value)
    return floor, patch


def skid(time, speed=4.0, braking=0.05 * GRAVITY):
    """The x of a ball that skids from X - 2, across ice from X - 1 to X + 1, and on beyond it."""
    on_ice = math.sqrt(speed**2 - 2 * braking)
    enters = (speed - on_ice) / braking
    before, beyond = min(time, enters), max(time - enters - 2 / on_ice, 0)
    return X - 2 + speed * before - braking * before**2 / 2 + on_ice * (time - before) - braking * beyond**2 / 2


TIMES = (0.2, 0.5, 0.7, 1, 2)


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("locks", [(False, False, False), (False, False, True)])
def test_friction_changes_at_the_edges_of_a_patch(name, shape, locks):
    marble = ideal((X - 2, Y + 0.31, 0.1), (4, 0, 0), friction=0.05, lock_axes=locks)
    bake(marble, *patched(name, shape, friction=0))
    assert [after(marble, time) for time in TIMES] == about([(skid(time), Y + 0.31, 0.1) for time in TIMES], 3e-4)
    assert not marble.carom.events()


@pytest.mark.parametrize("seed", range(6))
def test_on_a_tilted_plane_whose_corners_are_rounded(name, seed):
    """Gravity is tilted with it, and the patch's corners are rounded in the world."""
    turn = np.array(Euler(np.random.default_rng(seed).uniform(-1, 1, 3)).to_matrix(), float)
    scene().gravity = turn @ (0, 0, -GRAVITY)
    floor, patch = sheet((0, 0, 0), 20 * turn[:, 0], 20 * turn[:, 1]), sheet(turn @ (X, Y, 0), *turn.T[:2], name)
    patch.carom_collider.friction, patch.carom_collider.bounce = 0, 0.5
    marble = ideal(turn @ (X - 2, Y, 0.1), turn @ (4, 0, 0), friction=0.05)
    bake(marble, floor, patch)
    assert [after(marble, time) for time in TIMES] == about([turn @ (skid(time), Y, 0.1) for time in TIMES], 5e-4)
    for settings, along in (({"mode": "ROLL", "restitution": 1}, 1), ({}, 0.5)):
        weightless()
        body = ball(turn @ (X, Y, 1.25), turn @ (0.5, 0, -2), collide_bodies=False, **settings)
        bake(body, floor, patch)
        assert pace(body, 1) == about(turn @ (0.5 * along, 0, 1), 1e-3) and body.carom.events()[0].other == name


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize(("setting", "leaving"), [({"bounce": 0.5}, 1), ({"kick": 5}, 5), ({"response": "STOP"}, 0)])
@pytest.mark.parametrize("settings", [{"mode": "ROLL", "restitution": 1}, {}])
def test_an_impact_is_with_the_patch_and_one_beside_it_with_the_floor(name, shape, setting, leaving, settings):
    weightless()
    floor, patch = patched(name, shape, **setting)
    on, beside = (ball((X + x, Y + y, 1.25), (0, 0, -2), **settings) for x, y in ((0.999, 0.6), (1.001, -0.6)))
    bake(on, beside, floor, patch)
    assert (pace(on, 1), pace(beside, 1)) == about([(0, 0, leaving), (0, 0, 2)], 1e-3)
    assert [event.other for body in (on, beside) for event in body.carom.events()] == [name, floor.name]


@pytest.mark.parametrize("mode", ["SLIDE", "FOLLOW"])
def test_the_event_names_the_patch_in_the_modes_that_do_not_bounce(name, mode):
    body = ball((X, Y, 1.25), (0, 0, -2), mode=mode)
    if mode == "FOLLOW":
        key(body, "location", {1: (X, Y, 1.25), 49: (X, Y, -2.75)})
    bake(body, *patched(name))
    assert [event.other for event in body.carom.events()] == [name]


@pytest.mark.parametrize(
    ("settings", "velocity"),
    [
        ({"mode": "ROLL", "friction": 0, "rolling_resistance": 0}, (2, 0, 0)),
        ({"use_gravity": True}, (2, 0, 0)),
        ({"mode": "SLIDE", "use_gravity": True}, (2, 0, 0)),
        ({"mode": "SLIDE"}, (math.sqrt(2), 0, -math.sqrt(2))),
    ],
    ids=["roll", "glide", "walk", "slide"],
)
def test_a_stop_patch_holds_the_body_at_its_edge(name, settings, velocity):
    body = ball((X - 2, Y, 0.25), velocity, **settings)
    bake(body, *patched(name, response="STOP"))
    assert after(body, 2) == about((X - 1, Y, 0.25), 3e-4) and body.carom.last_bake.outcome == "CAUGHT"


def test_a_curved_way_comes_back_on_to_a_patch_that_it_has_passed(name):
    """It glides up a slope beside the patch, and on its way down meets the patch's upper edge."""
    scene().gravity = (-4, 0, -GRAVITY)
    body = ball((X, Y - 2, 0.25), (4, 1, 0), use_gravity=True)
    bake(body, *patched(name, response="STOP"))
    assert after(body, 2) == about((X + 1, Y - 1 + math.sqrt(0.5), 0.25), 3e-4)


def test_the_smallest_of_three_acts(name):
    floor, ice = patched("M Ice", lambda: flat(3), friction=0)
    rug = sheet((X - 1.5, Y, 0), (0.5, 0, 0), (0, 1, 0), name)
    marble = ideal((X - 2.5, Y, 0.1), (2, 0, 0), friction=0.05)
    bake(marble, floor, ice, rug)
    assert pace(marble, 1.5) == about((math.sqrt(4 - 2 * 0.05 * GRAVITY), 0, 0), 1e-3)


@pytest.mark.parametrize("setting", [{"friction": 0}, {"friction": 2}])
def test_of_two_of_one_size_the_one_with_settings_of_its_own_acts(name, setting):
    marble = ideal((X, Y, 0.1), (4, 0, 0), friction=0.05)
    bake(marble, *patched(name, lambda: ground(reach=20), **setting))
    assert pace(marble, 0.5) == about((4 - 0.5 * 0.05 * setting["friction"] * GRAVITY, 0, 0), 1e-3)


def test_a_patch_acts_at_a_rim_that_it_shares_with_the_table(name):
    weightless()
    table, patch = block((0, 0, -0.01), (8, 8, 0.02)), sheet((3, 0, 0), (1, 0, 0), (0, 1, 0), name)
    patch.carom_collider.bounce = 0.5
    body = ball((5, 0.2, 0.5), (-2, 0, -1))
    bake(body, table, patch)
    assert pace(body, 1) == about((1, 0, 0.5), 1e-3) and body.carom.events()[0].other == name


def test_a_rolling_ball_slips_on_ice_and_only_there(name):
    """Pulled sideways, it gains 5/7 of the pull while it rolls, and all of it on the ice."""
    scene().gravity = (0, 0.7, -GRAVITY)
    marble = rolling((X - 2, Y - 0.5, 0.1), (2, 0, 0))
    bake(marble, *patched(name, friction=0))
    assert pace(marble, 0.3) == about((2, 0.15, 0), 1e-3) and pace(marble, 1.3) == about((2, 0.25 + 0.56, 0), 1e-3)
    assert pace(marble, 1.9) == about((2, 0.95, 0), 2e-3)


@pytest.mark.parametrize("shared", [False, True])
def test_instanced_tiles_count_together(name, shared, monkeypatch):
    """Each tile of the floor is smaller than the patch, which is itself an instance in the same plane."""
    if shared:
        monkeypatch.setattr(internal("scene.inputs.geometry"), "_MOST_COPIED", -1)
    floor = primitive("grid", size=12, x_subdivisions=12, y_subdivisions=12, location=(X + 3, Y, 0))
    tile = sheet((0, 0, 0), (0.5, 0, 0), (0, 0.5, 0))
    tile.location, tile.parent, floor.instance_type, floor.name = (0, 0, 0), floor, "VERTS", "Floor"
    floor.data.clear_geometry()
    floor.data.from_pydata([(x, y, 0) for x in range(-6, 7) for y in range(-2, 3)], [], [])
    ice = flat()
    ice.carom_collider.friction = 0
    patch = add(name, instance_type="COLLECTION", instance_collection=collection("Ice", ice, linked=False))
    marble = ideal((X - 2, Y + 0.31, 0.1), (4, 0, 0), friction=0.05)
    bake(marble, floor, patch)
    assert [after(marble, time)[0] for time in TIMES] == about([skid(time) for time in TIMES], 3e-4)


def test_balls_that_push_each_other_slide_on_a_patch(name):
    """A slope presses the ball without friction against the other, so that they are stepped together."""
    scene().gravity = (1, 0, -GRAVITY)
    front, back = ideal((X, Y, 0.1), friction=0.5), ideal((X - 0.2, Y, 0.1), (0.01, 0, 0))
    bake(front, back, *patched(name, lambda: flat(4), friction=0))
    assert pace(front, 1.5) == about((1.505, 0, 0), 1e-2)


@pytest.mark.parametrize("drift", [(0, 0, 0.3), (0.5, 0, 0), (0.5, 0, -0.3)])
def test_a_patch_in_a_floor_that_moves(name, drift):
    """A step is up to 14 % of the radius long, and the friction changes within one."""
    floor, patch = patched(name, friction=0, bounce=0.5)
    patch.parent = gliding(floor, drift)
    marble = ideal((X - 2, Y, 0.1), np.add((4, 0, 0), drift), friction=0.05)
    body = ball((X, Y + 0.6, 1.25), np.add((0, 0, -2), drift))
    bake(marble, body, floor, patch)
    wanted = [np.add((skid(time), Y, 0.1), np.multiply(drift, time)) for time in TIMES]
    assert [after(marble, time) for time in TIMES] == about(wanted, 4e-3)
    assert pace(body, 1) == about(np.add((0, 0, 1), drift), 1e-3) and body.carom.events()[0].other == name


def test_a_patch_that_moves_in_a_still_floor_is_struck(name):
    floor, patch = patched(name, bounce=0.5)
    body = ball((X, Y, 1.25), (0, 0, -2))
    bake(body, floor, gliding(patch, (0.2, 0, 0)))
    (event,) = body.carom.events()
    assert (event.other, event.frame) == (name, about(frame_of(0.5), 1e-2))
    assert pace(body, 1) == about((0.1, 0, 1), 1e-3)


def test_a_belt_that_is_flush_with_a_still_floor_takes_a_ball_along(name):
    """A solid ball that rolls on to a belt gains 2/7 of its speed, and loses that again beyond it."""
    floor, belt = patched(name, lambda: sheet((X, Y, 0), (1, 0, 0), (0, 5, 0)))
    marble = rolling((X - 2, Y, 0.1), (2, 0, 0))
    bake(marble, floor, gliding(belt, (0, 0.7, 0)))
    assert [pace(marble, time) for time in (0.3, 1, 1.8)] == about([(2, 0, 0), (2, 0.2, 0), (2, 0, 0)], 5e-3)


def test_a_still_patch_in_a_floor_that_moves(name):
    floor, patch = patched(name, friction=0)
    marble = ideal((X - 2, Y, 0.1), (4, 0, 0), friction=0.05)
    bake(marble, gliding(floor, (-0.5, 0, 0)), patch)
    assert [after(marble, time)[0] for time in TIMES] == about([skid(time) for time in TIMES], 4e-3)


@pytest.mark.parametrize("settings", [{"mode": "ROLL", "friction": 0, "rolling_resistance": 0}, {"use_gravity": True}])
def test_a_stop_patch_that_moves_in_a_still_floor_carries_the_body_off(name, settings):
    floor, glue = patched(name, response="STOP")
    body = ball((X - 2, Y, 0.25), (2, 0, 0), **settings)
    bake(body, floor, gliding(glue, (0, 0.4, 0)))
    assert after(body, 2) == about((X - 1, Y + 0.6, 0.25), 0.14 * 0.25) and body.carom.last_bake.outcome == "CAUGHT"


def test_a_ball_comes_to_rest_on_a_flush_trapdoor_that_has_not_yet_moved(name):
    """Resistance starts one step late on anything that is animated, and a step is up to 14 % of the radius."""
    floor, door = patched(name)
    key(door, "delta_location", {48: (0, 0, 0), 49: (0, 0, -1)})
    marble = rolling((X - 1.5, Y, 0.1), (1.4, 0, 0), rolling_resistance=0.1)
    bake(marble, floor, door)
    assert after(marble, 2) == about((X - 1.5 + 1.4**2 / (0.2 * GRAVITY), Y, 0.1), 0.014) and not marble.carom.events()


@pytest.mark.parametrize("seed", range(8))
def test_a_skid_over_random_patches_loses_what_the_smallest_at_each_point_takes(name, seed):
    """The square of its speed falls by twice the friction's work, which is summed along the line by brute force."""
    rng = np.random.default_rng(seed)
    xs = np.linspace(0, 9, 180_001)
    frictions, areas, patches = np.ones_like(xs), np.full_like(xs, np.inf), []
    for number in range(12):
        (x, y), halves, angle = rng.uniform((1.5, -0.5), (7.5, 0.5)), rng.uniform(0.05, 1, 2), rng.uniform(0, math.pi)
        axes = np.array([(math.cos(angle), math.sin(angle), 0), (-math.sin(angle), math.cos(angle), 0)])
        patches.append(sheet((x, y, 0), *(axes * halves[:, None]), f"{name} {number}"))
        friction = patches[-1].carom_collider.friction = float(rng.choice((0, 0.5, 1, 2)))
        offsets = np.column_stack([xs - x, np.full_like(xs, -y)]) @ axes[:, :2].T
        acts = (np.abs(offsets) <= halves).all(axis=1) & (halves.prod() < areas)
        frictions[acts], areas[acts] = friction, halves.prod()
    marble = ideal((0, 0, 0.1), (8, 0, 0), friction=0.05)
    bake(marble, ground(), *patches)
    speeds = np.sqrt(64 - 2 * 0.05 * GRAVITY * frictions.cumsum() * xs[1])
    assert after(marble, (xs[1] / speeds[1:]).sum()) == about((9, 0, 0.1), 3e-4)


def test_a_copy_of_some_facets_of_a_curved_track_acts_in_place_of_them(name):
    """Without gravity a Stop surface still holds a ball that the curve presses on to it."""
    weightless()
    line = [(math.sin(angle), 0, -math.cos(angle)) for angle in (np.arange(49) - 0.5) * math.tau / 48]
    track, glue = ribbon(line, (0, 1, 0), "Track"), ribbon(line[12:16], (0, 1, 0), name)
    glue.carom_collider.response = "STOP"
    marble = ideal((0, 0, 0.1 - math.cos(math.pi / 48)), (3, 0, 0))
    bake(marble, track, glue)
    assert marble.carom.last_bake.outcome == "CAUGHT"
    assert after(marble, 2) == about(np.multiply(line[12], 1 - 0.1 / math.cos(math.pi / 48)), 1e-3)
