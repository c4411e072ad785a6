"""The solver is judged by the bake of what it sets."""

import math
import re

import bpy
import numpy as np
import pytest

from support import internal
from support.aiming import aim_at, furnished_room, launch_of, solve, unsolved
from support.build import (
    GRAVITY,
    add,
    bake,
    ball,
    block,
    choose,
    gliding,
    ground,
    key,
    last_for,
    launch,
    primitive,
    scene,
    sheet,
    wall_at,
)
from support.playback import about, on_frame, scene_dump
from support.rolling import weightless

START, GOAL = (-3, 0.5, 0.2), (3, -0.4, -0.3)


@pytest.fixture
def short_search(monkeypatch):
    """Giving up takes seconds otherwise."""
    for name in ("_WORK", "_MOST_WORK"):
        monkeypatch.setattr(internal("physics.aim.search"), name, 15_000)


def impact_frames(body):
    return [event.frame for event in body.carom.events() if event.kind == "IMPACT"]


def arrives(body, *others):
    """Bakes it. The centre must come within a millimetre of the target, after the wanted number of impacts."""
    bake(body, *others)
    settings, target = body.carom, body.carom.aim_target
    first, last = scene().frame_start, scene().frame_end
    if not settings.use_scene_range:
        first, last = settings.frame_start, settings.frame_end
    low, high = [first, *impact_frames(body), last][settings.aim_bounces : settings.aim_bounces + 2]
    if settings.aim_frame:
        assert low < settings.aim_frame <= high
        low = high = settings.aim_frame
    for count in (120, 21, 21, 21):
        frames = np.linspace(low, high, count)
        misses = [np.linalg.norm(on_frame(body, frame) - on_frame(target, frame)) for frame in frames]
        best = int(np.argmin(misses))
        low, high = frames[max(best - 1, 0)], frames[min(best + 1, count - 1)]
    assert misses[best] < 1e-3
    return True


def test_a_bank_shot_points_at_the_mirror_image():
    body, wall = ball(velocity=(0, 0, 5)), wall_at(3.25)
    aim_at(body, (1, 4, 1), 1)
    assert solve(body, wall) == about((*np.array((5, 4, 1)) / math.sqrt(42), 5), 1e-6)
    body.carom.aim_frame = 13
    assert solve(body, wall)[3] == pytest.approx(2 * math.sqrt(42))


@pytest.mark.slow
def test_a_throw_has_a_flat_solution_and_then_a_lob():
    body = ball(velocity=(0, 10, 0), use_gravity=True)
    last_for(3)
    aim_at(body, (8, 0, 0))
    flat = 0.5 * math.asin(8 * GRAVITY / 100)
    assert solve(body) == about((math.cos(flat), 0, math.sin(flat), 10), 1e-5)
    for angle in (math.pi / 2 - flat, flat):
        assert bpy.ops.carom.next_solution() == {"FINISHED"}
        assert launch_of(body) == about((math.cos(angle), 0, math.sin(angle), 10), 1e-5)


@pytest.mark.parametrize("frame", [0, 30])
@pytest.mark.parametrize("impacts", [1, 2, 5])
@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"bounciness": 0.8, "use_gravity": True},
        {"mode": "ROLL", "restitution": 0.8, "spin": (5, -30, 12), "drag": 0.01},
    ],
    ids=["straight", "falling", "spinning"],
)
def test_it_goes_round_an_obstacle(settings, impacts, frame):
    room, body = furnished_room(), ball(START, (14, 0, 0), 0.1, **settings)
    aim_at(body, GOAL, impacts, frame)
    assert frame or solve(body, *room)[3] == 14
    solve(body, *room)
    assert arrives(body, *room)


@pytest.mark.parametrize("seed", range(8))
def test_a_point_on_a_random_shot_is_reached(seed):
    rng = np.random.default_rng(seed)
    room = [block((0, 0, 0), 6)]
    for kind in ("cube", "cone", "ico_sphere", "cube", "cylinder"):
        room.append(
            primitive(kind, location=rng.uniform(-2.5, 2.5, 3), rotation=rng.uniform(0, 6, 3), scale=(0.6,) * 3)
        )
    body = ball((2.8, 2.8, 2.8), -rng.uniform(2, 7, 3), 0.05, mode=("REFLECT", "ROLL")[seed % 2], restitution=0.9)
    bake(body, *room)
    frame = int(rng.integers(15, 35))
    aim_at(body, on_frame(body, frame), sum(at < frame for at in impact_frames(body)), frame * (seed // 2 % 2))
    body.carom.direction = (1, 0, 0)
    solve(body, *room)
    assert arrives(body, *room)


@pytest.mark.slow
@pytest.mark.parametrize("frame", [0, 60])
def test_a_three_cushion_shot_stays_on_the_cloth(frame):
    last_for(4)
    table = block((0, 0, 0.5), (2.84, 1.42, 1))
    body = ball((-0.7, 0.2, 0.03), (3.5, 0, 0), 0.03, mode="ROLL", restitution=0.85, friction=0.2)
    table.carom_collider.friction, cloth = 0, ground()
    table.location.z -= 0.1
    aim_at(body, (0.6, -0.3, 0.03), 3, frame)
    assert solve(body, table, cloth)[2] == 0
    assert arrives(body, table, cloth)


@pytest.mark.parametrize("frame", [0, 33])
@pytest.mark.parametrize("hidden", [False, True])
def test_it_leads_a_moving_target(frame, hidden):
    room, body = furnished_room(), ball(START, (9, 0, 0), 0.1)
    target, carrier = aim_at(body, (0.8, 0, 0), 2, frame), add("Carrier", location=(2.8, 0, 0))
    key(carrier, "rotation_euler", {1: (0, 0, 0), 49: (0, 0, 9)}, "BEZIER")
    target.parent, target.hide_viewport = carrier, hidden
    solve(body, *room)
    assert target.hide_viewport == hidden
    target.hide_viewport = False
    assert arrives(body, *room)


def test_it_banks_off_a_wall_that_moves():
    body, wall = ball(velocity=(0, 6, 0)), gliding(wall_at(4), (-1, 0, 0))
    aim_at(body, (-1, 3, 1), 1, 30)
    solve(body, wall)
    assert arrives(body, wall)


def test_it_finds_small_plates_far_away():
    body = ball(velocity=(0, 0, 900), radius=0.005)
    plates = [sheet((40, 0, 0), (0.15, 0.15, 0), (0, 0, 0.2)), sheet((40, 30, 0), (0.2, -0.2, 0), (0, 0, 0.3))]
    aim_at(body, (10, 30.05, 0.1), 2, 4)
    solve(body, *plates)
    assert arrives(body, *plates)


def test_it_steers_clear_of_a_body_baked_with_it_or_counts_the_meeting():
    room, body, other = block((0, 0, 0), (9, 6, 4)), ball(START, (9, 0, 0), 0.1), ball((0, 0.05, -0.05), radius=0.8)
    aim_at(body, GOAL, 1)
    solve(body, room, other)
    assert arrives(body, room, other)
    aim_at(body, (1, 3, 0), 1)
    other.carom.mass = 50
    for obj in (body, other):
        obj.carom.collider_source = "COLLECTION"
    solve(body, other)
    assert arrives(body, other) and body.carom.events()[0].other == other.name


def test_local_direction_inherited_velocity_and_a_late_start():
    room, gun = furnished_room(), add("Gun", location=START, rotation_euler=(0.4, -1, 2), scale=(1, 2, -0.5))
    gliding(gun, (0.2, 0.9, 0.1))
    body = ball((0, 0, 0), (9, 0, 0), 0.1, direction_space="LOCAL", inherit_velocity=True, use_scene_range=False)
    body.parent, body.rotation_euler, body.carom.frame_start, body.carom.frame_end = gun, (1, 0.2, 0.3), 11, 45
    scene().render.fps = 30
    for frame in (0, 40):
        aim_at(body, GOAL, 2, frame)
        solve(body, *room)
        assert arrives(body, *room) and body.carom.direction_space == "LOCAL"


@pytest.mark.parametrize(
    ("locks", "goal"), [((1, 0, 0), (-3, 2, 1)), ((0, 0, 1), (3, 1, 0.2)), ((1, 0, 1), (-3, 1, 0.2))]
)
def test_it_keeps_to_the_free_axes(locks, goal):
    room, body = furnished_room(), ball(START, (9, 0, 0), 0.1, lock_axes=[bool(lock) for lock in locks])
    aim_at(body, goal, 2)
    assert not np.multiply(solve(body, *room)[:3], locks).any()
    assert arrives(body, *room)


@pytest.mark.slow
@pytest.mark.parametrize("frame", [0, 20])
@pytest.mark.parametrize("settings", [{}, {"mode": "ROLL", "restitution": 1, "friction": 0}])
def test_an_impact_at_a_target_on_a_wall_is_not_one_of_those_before_it(settings, frame, short_search):
    """In the left wall's mirror the target is at x = -7."""
    weightless()
    body, right, left = ball(velocity=(0, 5, 0), **settings), wall_at(3.25), wall_at(-2.25)
    aim_at(body, (3, 1.3, 0.7), 0, frame)
    solve(body, right)
    assert arrives(body, right)
    body.carom.aim_bounces = 1
    assert '"Wall" at the target is the arrival' in unsolved(body, right)
    image = np.array((-7, 1.3, 0.7))
    assert solve(body, right, left)[:3] == about(image / np.linalg.norm(image), 1e-4)
    assert arrives(body, right, left)


@pytest.mark.slow
@pytest.mark.parametrize("frame", [0, 60])
@pytest.mark.parametrize("impacts", [1, 2, 3])
@pytest.mark.parametrize(
    "settings",
    [{"use_gravity": True, "bounciness": 0.8}, {"mode": "ROLL", "restitution": 0.8}],
    ids=["reflect", "roll"],
)
def test_a_landing_on_a_target_on_the_floor_is_not_one_of_the_impacts_before_it(settings, impacts, frame):
    """It starts with the aim that lands there at the last of the wanted impacts."""
    last_for(4)
    body, floor = ball((0, 0, 1), (5, 0, 0), **settings), ground()
    aim_at(body, (3, 1, 0.25), impacts - 1, frame)
    solve(body, floor)
    body.carom.aim_bounces = impacts
    for press in (bpy.ops.carom.solve_aim, bpy.ops.carom.next_solution):
        assert press() == {"FINISHED"} and arrives(body, floor)
        landings = impact_frames(body)
        assert on_frame(body, landings[impacts]) == about((3, 1, 0.25), 1e-3)
        assert math.dist(on_frame(body, landings[impacts - 1]), (3, 1, 0.25)) > 0.05


@pytest.mark.parametrize("frame", [0, 20])
def test_a_body_that_slides_along_a_wall_meets_it_before_the_target(frame):
    body, wall = ball(velocity=(3, 4, 0), mode="SLIDE"), wall_at(3.25)
    aim_at(body, (3, 4, 0), 1, frame)
    solve(body, wall)
    assert arrives(body, wall) and on_frame(body, impact_frames(body)[0])[1] < 3.99


@pytest.mark.parametrize("frame", [0, 30])
def test_sticking_at_the_target_is_no_impact_before_it(frame, short_search):
    body, wall = ball(velocity=(3, 4, 0)), wall_at(3.25)
    wall.carom_collider.response = "STOP"
    aim_at(body, (3, 4, 0), 1, frame)
    assert "is the arrival" in unsolved(body, wall)


def test_a_target_where_it_comes_to_a_stand():
    body, room = ball(velocity=(0, 9, 0), mode="SLIDE"), block((0, 0, 0), 2.5)
    aim_at(body, (1, -1, 1), 2)
    solve(body, room)
    assert arrives(body, room)


@pytest.mark.slow
def test_a_hoop_can_be_target_and_collider():
    body, floor = ball((0, 0, 2), (9, 0, 0), 0.12, mode="ROLL", restitution=0.9), ground()
    hoop = body.carom.aim_target = primitive("torus", location=(3, 1, 1.5), major_radius=0.25, minor_radius=0.02)
    body.carom.aim_bounces = 1
    solve(body, floor, hoop)
    assert arrives(body, floor, hoop)


def test_a_rough_aim_is_made_exact_and_an_exact_one_is_kept():
    room, body = block((0, 0, 0), 8.5), ball(velocity=(9, 0, 0))
    aim_at(body, (1, 2, 0.5), 1)
    for rough, image in (((1, 0.2, 0), (7, 2, 0.5)), ((0, 0.2, -1), (1, 2, -8.5))):
        body.carom.direction = rough
        exact = solve(body, room)
        assert exact[:3] == about(np.divide(image, np.linalg.norm(image)), 1e-6)
        assert solve(body, room) == exact


@pytest.mark.slow
def test_next_solution_visits_all_six_walls_in_order_of_length_and_starts_again():
    room, body = block((0, 0, 0), 8.5), ball(velocity=(9, 0, 0))
    aim_at(body, (1, 2, 0.5), 1)
    images = np.array([(1, 6, 0.5), (7, 2, 0.5), (1, 2, 7.5), (1, 2, -8.5), (-9, 2, 0.5), (1, -10, 0.5)])
    body.carom.direction = images[0]
    solve(body, room)
    for image in np.roll(images, -1, axis=0):
        assert bpy.ops.carom.next_solution() == {"FINISHED"}
        assert launch_of(body)[:3] == about(image / np.linalg.norm(image), 1e-6)


def test_it_is_the_same_every_time_and_changes_only_the_launch():
    room, body = furnished_room(), ball(START, (9, 0, 0), 0.1, mode="ROLL", restitution=0.9)
    aim_at(body, GOAL, 3, 30)
    bake(body, *room)
    scene().frame_set(17)
    before, first = scene_dump(), solve(body, *room)
    assert scene_dump() == before
    body.carom.direction, body.carom.speed = (9, 0, 0), 9
    scene().frame_set(3)
    assert solve(body, *room[::-1]) == first


def test_it_is_one_undo_step():
    body, wall = ball(velocity=(0, 0, 5)), wall_at(3.25)
    aim_at(body, (1, 4, 1), 1, 13)
    choose(body, wall)
    bpy.ops.ed.undo_push()
    bpy.ops.carom.solve_aim("EXEC_DEFAULT", True)
    bpy.ops.ed.undo()
    assert launch_of(bpy.data.objects["Ball"]) == (0, 0, 5, 5)


def test_cancelled_at_any_point_it_has_changed_nothing():
    room, body = furnished_room(), ball(START, (9, 0, 0), 0.1)
    gliding(aim_at(body, GOAL, 2), (0, 0.5, 0)).hide_viewport = True
    choose(body, *room)
    before = scene_dump(), launch_of(body)

    def job():
        selection = internal("operators.common").selection_in(bpy.context)
        return internal("scene.aim.solver").solve_aim(scene(), bpy.context.view_layer, selection, body, False)

    for steps in (1, 3, 20, 60, 120):
        work = job()
        shares = [next(work) for _ in range(steps)]
        work.close()
        assert (scene_dump(), launch_of(body)) == before and shares == sorted(shares) and 0 <= shares[-1] <= 1


@pytest.mark.slow
def test_without_a_solution_it_gives_the_closest_miss(short_search):
    body, cell = ball(velocity=(5, 0, 0)), block((0, 0, 0), 2.5)
    aim_at(body, (0, 4, 0), 1)
    message = unsolved(body, cell)
    assert '"Goal"' in message and '"Ball"' in message
    assert float(re.search(r"misses by ([\d.]*\d)", message)[1]) == pytest.approx(3, abs=0.02)


def in_the_floor(body):
    body.carom.aim_target.location.z = -1
    return [ground(-1)]


def being_a_collider(body):
    body.carom.aim_target = block((3, 0, 0), 1)
    return [body.carom.aim_target]


def setting(**values):
    def change(body):
        for name, value in values.items():
            setattr(body.carom, name, value)
        return []

    return change


@pytest.mark.parametrize(
    ("change", "remedy"),
    [
        (in_the_floor, 'so near to "Ground"'),
        (being_a_collider, "make it a Trigger"),
        (setting(lock_axes=(False, True, False)), "locked axis Y"),
        (setting(aim_bounces=2), "no colliders"),
        (setting(speed=0.1), "more speed"),
        (setting(aim_target=None), "Choose a Target"),
        (setting(mode="FOLLOW"), "another Mode"),
        (setting(aim_frame=1), "frame after the first"),
        (setting(aim_frame=50), "from frame 1 to 49"),
        (setting(speed=0), "Set Speed"),
        (setting(aim_bounces=3, max_bounces=2), "Raise Max Impacts"),
        (setting(aim_bounces=2, max_bounces=2), "Raise Max Impacts"),
        (setting(aim_bounces=101), "limit of 100"),
        (setting(lock_axes=(True, True, True)), "Unlock one"),
        (lambda body: setattr(body.carom.aim_target, "parent", body) or [], "moves with it"),
        (lambda body: scene().collection.objects.unlink(body.carom.aim_target) or [], "deleted"),
        (lambda body: [launch(body.carom.aim_target, (0, 1, 0))], "baked with it"),
        (lambda body: [block((0, 0, 0), 0.3)], "no room"),
    ],
)
def test_a_refusal_names_the_remedy(change, remedy, short_search):
    body = ball(velocity=(5, 0, 0))
    aim_at(body, (3, 1, 0))
    message = unsolved(body, *change(body))
    assert '"Ball"' in message and remedy in message and "inf" not in message
