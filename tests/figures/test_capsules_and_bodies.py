"""Capsules against balls and against each other, judged by brute force on what Blender plays."""

import numpy as np
import pytest

from support import internal
from support.build import add, bake, ball, block, gliding, ground, key, last_for, refusal, scene, sheet, wall_at
from support.emitting import fill, jar, marble, spheres
from support.heaps import bead
from support.playback import about, after, frame_of, key_dump, key_times, pace, show

segments = internal("physics.core.segments")


def person(at=(0, 0, 0), velocity=(0, 0, 0), height=1.75, radius=0.25, **settings):
    """An empty, whose capsule stands on its origin."""
    return ball(at, velocity, radius, **{"shape": "CAPSULE", "height": height, "mode": "SLIDE", "mass": 70} | settings)


def follower(places, **settings):
    body = person(mode="FOLLOW", **settings)
    key(body, "location", {frame_of(seconds): place for seconds, place in places.items()})
    return body


def deepest_overlap(bodies):
    """As a share of the smaller radius. It looks on each key, halfway to the next, and eight times a frame."""
    radii = np.array([body.carom.radius for body in bodies])
    heights = np.array([body.carom.height * (body.carom.shape == "CAPSULE") for body in bodies])
    lifts, lengths = radii * (heights > 0), np.maximum(heights - 2 * radii, 0)
    keys, deepest = np.unique(np.concatenate([key_times(body) for body in bodies])), -np.inf
    for frame in np.unique([*keys, *(keys[1:] + keys[:-1]) / 2, *np.arange(1, scene().frame_end, 1 / 8)]):
        show(frame)
        x, y, z = np.array([body.matrix_world.translation for body in bodies], float).T
        above = (z + lifts)[:, None] - (z + lifts + lengths)
        distances = np.linalg.norm([x - x[:, None], y - y[:, None], np.maximum(above, above.T).clip(0)], axis=0)
        np.fill_diagonal(distances, np.inf)
        deepest = max(deepest, ((radii + radii[:, None] - distances) / np.minimum(radii, radii[:, None])).max())
    return deepest


def touch_but_stay_apart(*bodies):
    assert -0.02 <= deepest_overlap(bodies) <= 0.02
    return True


def test_the_offsets_between_segments_agree_with_brute_force():
    rng, shares = np.random.default_rng(0), np.linspace(0, 1, 101)
    for _ in range(60):
        up, offset, move = rng.normal(size=(3, 3))
        own, other = (tuple((up * rng.choice([0, rng.uniform(0.1, 1)])).tolist()) for _ in range(2))
        cloud = offset + (shares[:, None, None] * own - shares[:, None] * other).reshape(-1, 3)
        found = segments.offset_between(tuple(offset), own, (0, 0, 0), other)
        assert np.linalg.norm(found) == about(np.linalg.norm(cloud, axis=1).min(), 5e-3)
        along = segments.offsets_between((offset + shares[:, None] * move).T, *np.reshape((own, other), (2, 3, 1)))
        assert along[:, 0] == about(found, 1e-12)
        least = segments.least_distances(offset[:, None], move[:, None], own, other)[0]
        assert -1e-12 <= np.linalg.norm(along, axis=0).min() - least <= 5e-3


@pytest.fixture(params=["slides", "has stopped", "follows", "is locked"])
def standing(request):
    """A person at the origin who does not give way, in each of the forms in which others can meet one."""
    if request.param == "follows":
        return follower({0: (0, 0, 0), 2: (0, 0, 0)})
    if request.param == "has stopped":
        block((0, 0.75, 0), (0.1, 1, 2))
        return person((0, -0.002, 0), (0, 1, 0), max_bounces=1)
    return person(mass=1e6, locked=request.param == "is locked")


@pytest.mark.parametrize(("height", "speed"), [(1, 5), (1.675, 5), (0.075, 5), (1, 900)])
def test_a_ball_bounces_off_the_waist_the_head_and_the_feet(standing, height, speed):
    shot = ball((-3, 0, height), (speed, 0, 0), 0.1)
    bake(shot, *scene().objects)
    level = np.clip(height, 0.25, 1.5)
    sine = (height - level) / 0.35
    normal = np.array((-np.sqrt(1 - sine**2), 0, sine))
    (event,) = shot.carom.events()
    assert (event.other, event.normal[:]) == (standing.name, about(normal, 1e-3))
    assert event.location[:] == about((0, 0, level) + 0.25 * normal, 1e-3)
    assert pace(shot, 1.5) @ normal > 0.4 * speed * -normal[0]
    assert touch_but_stay_apart(shot, standing)


def test_a_ball_passes_just_over_the_head(standing):
    shot = ball((-3, 0, 1.86), (5, 0, 0), 0.1)
    bake(shot, *scene().objects)
    assert after(shot, 2) == about((7, 0, 1.86))


@pytest.mark.parametrize("mode", ["REFLECT", "ROLL"])
def test_a_ball_that_falls_on_a_head_stays_out_of_the_shoulders(mode, any_engine):
    walker, floor = person(use_gravity=True), ground()
    dropped = ball((0.02, 0, 2.2), radius=0.1, mode=mode, use_gravity=True, bounciness=0.3, restitution=0.1)
    assert not bake(dropped, walker, floor)
    for body in (dropped, walker):
        event = next(event for event in body.carom.events() if event.other != floor.name)
        assert event.location[:] == about((0.0143, 0, 1.75), 0.01)
    assert after(dropped, 2)[2] < 1
    assert touch_but_stay_apart(walker, dropped)


@pytest.mark.parametrize("mode", ["SLIDE", "FOLLOW"])
def test_it_kicks_a_ball_on_the_floor(mode, any_engine):
    kicker = (
        person(velocity=(1.5, 0, 0), use_gravity=True) if mode == "SLIDE" else follower({0: (0, 0, 0), 2: (3, 0, 0)})
    )
    football = bead((1, 0.05, 0.3), 0.3, restitution=0.8)
    assert not bake(football, kicker, ground())
    assert after(football, 2)[0] > 2.5
    assert after(kicker, 2)[0] > 2.9
    assert touch_but_stay_apart(kicker, football)


@pytest.mark.parametrize(("step", "height"), [(0, 1.1), (0, 1.75), (0.6, 1.1)])
def test_two_people_meet_side_by_side(step, height, any_engine):
    """The second stands on a step, with its feet above the first one's lower centre."""
    tall = person((-1, 0, 0), (1, 0, 0), use_gravity=True)
    other = person((0.6, 0, step), (-0.5, 0, 0), height, 0.3, use_gravity=True)
    bake(tall, other, ground(), block((2.05, 0, step - 0.5), (4, 4, 1)))
    middle = (step + 0.3 + min(1.5, step + height - 0.3)) / 2
    for body, side in ((tall, -1), (other, 1)):
        event = body.carom.events()[0]
        assert (event.normal[:], event.location[:]) == (about((side, 0, 0)), about((-0.05, 0, middle), 0.02))
    assert touch_but_stay_apart(tall, other)


def test_feet_on_a_ledge_meet_a_head():
    low, high = person((-2, 0, 0), (2, 0, 0)), follower({0: (0, 0.1, 1.5), 2: (0, 0.1, 1.5)}, height=1.2)
    bake(low, high)
    assert low.carom.events()[0].normal[2] == about(-0.5, 1e-3)
    assert after(low, 2)[0] > 1
    assert touch_but_stay_apart(low, high)


def test_a_follower_goes_round_one_that_is_higher_up():
    first = follower({0: (0, 0.1, 1), 2: (0, 0.1, 1)})
    second = follower({0: (-2, 0, 0), 2: (2, 0, 0)})
    bake(first, second)
    assert after(second, 2) == about((2, 0, 0))
    assert deepest_overlap([first, second]) <= 0.02


@pytest.mark.slow
@pytest.mark.parametrize("mode", ["SLIDE", "FOLLOW"])
def test_it_wades_through_a_heap_up_to_its_waist(mode):
    last_for(1.5)
    walls = [block((0, side * 0.8, 1), (4, 0.6, 2)) for side in (-1, 1)]
    spots = np.mgrid[:3, :3, :4].reshape(3, -1).T * 0.31 + (0, -0.31, 0.15)
    beads = [bead(spot, 0.15, mass=0.1) for spot in spots + np.random.default_rng(0).uniform(0, 0.005, spots.shape)]
    wader = (
        person((-0.45, 0, 0), (1, 0, 0), use_gravity=True)
        if mode == "SLIDE"
        else follower({0: (-0.45, 0, 0), 1.5: (1.05, 0, 0)})
    )
    bake(wader, *beads, ground(), *walls)
    assert after(wader, 1.5)[0] > 0.8
    assert max(event.location[2] for body in beads for event in body.carom.events() if event.other == wader.name) > 0.6
    assert touch_but_stay_apart(wader, *beads)


@pytest.mark.parametrize("start", [1, 13])
@pytest.mark.parametrize("aside", [0, 0.3])
def test_a_ball_that_starts_in_the_waist_is_moved_out(aside, start):
    figure = person()
    inside = ball((aside, 0, 1), radius=0.1, use_scene_range=False, frame_start=start, frame_end=49)
    bake(inside, figure)
    for seconds in ((start - 1) / 24, 2):
        assert np.linalg.norm((after(inside, seconds) - after(figure, seconds))[:2]) >= 0.348


def test_a_held_capsule_pushes_a_ball_with_its_waist():
    carried, hand = person(), add("Hand")
    key(hand, "location", {1: (0, 0, 0.25), 49: (2, 0, 0.25)})
    pin = carried.carom.pins.add()
    pin.kind, pin.target, pin.frame = "HOLD", hand, 1
    floating = ball((1, 0, 1), radius=0.1)
    bake(floating, carried)
    assert pace(floating, 1.5) == about((2, 0, 0), 1e-3)
    assert touch_but_stay_apart(carried, floating)


@pytest.mark.parametrize(("height", "is_taken_in"), [(1.6, True), (1.95, False), (-0.2, False)])
def test_a_baked_capsule_is_baked_again_if_a_ball_would_meet_it(height, is_taken_in):
    walker = person((0, -1, 0), (0, 1, 0), mass=1)
    bake(walker)
    before, shot = key_dump(walker), ball((-5, 0, height), (5, 0, 0), 0.1)
    bake(shot)
    assert (key_dump(walker) != before) == is_taken_in
    assert deepest_overlap([walker, shot]) <= 0.02


def test_a_sleeping_ball_that_leans_on_a_waist_drops_when_the_capsule_leaves():
    last_for(3)
    figure = follower({0: (0, 0, 0), 2: (0, 0, 0), 2.5: (-1, 0, 0)})
    ramp, leaning = sheet((0.6, 0, 1.2), (0.3, 0, 0.3), (0, 1, 0)), bead((0.41, 0, 1.152))
    bake(leaning, figure, ramp)
    assert after(leaning, 1.5) == about(after(leaning, 1.9), 1e-6)
    assert after(leaning, 1.9)[0] == about(0.35, 2e-3)
    assert after(leaning, 3)[2] < 0.5
    assert touch_but_stay_apart(figure, leaning)


def test_a_walker_does_not_take_another_figure_for_a_step(standing):
    walker = person((-1, 0, 0), (1, 0, 0), use_gravity=True, step_height=0.5)
    bake(walker, ground(), *scene().objects)
    assert after(walker, 2)[2] == about(0, 1e-3)
    assert touch_but_stay_apart(walker, standing)


@pytest.mark.parametrize("count", [1, 30])
def test_a_capsule_that_is_carried_off_pushes_balls_with_its_waist(count):
    """Thirty balls make a heap."""
    last_for(1)
    rider, paddle = person(), gliding(block((-0.76, 0, 0.3), (1, 0.1, 0.1)), (1, 0, 0))
    paddle.carom_collider.response = "STOP"
    spots = np.mgrid[:3, :2, :5].reshape(3, -1).T[:count] * 0.201 + (0.5, -0.05, 0.7)
    floating = [ball(spot, radius=0.1, bounciness=0) for spot in spots]
    bake(rider, paddle, *floating)
    assert rider.carom.last_bake.outcome == "CAUGHT"
    assert touch_but_stay_apart(rider, *floating)


def test_keys_that_are_too_coarse_for_a_meeting_at_the_waist_are_warned_of():
    scene().frame_end, scene().frame_start = 900_004, 900_000
    figure, shot = person((-3, 0, 0), (130, 0, 0)), ball((1, 0, 1), (-170, 0, 0), 0.05)
    walls = [wall_at(x) for x in (-3.5, 3.3)]
    bake(figure, shot, *walls)
    assert "cannot be kept out of" in " ".join(figure.carom.last_bake.warnings() + shot.carom.last_bake.warnings())


@pytest.mark.parametrize("is_locked", [False, True])
def test_capsules_that_stand_at_an_angle_are_refused(is_locked):
    key(scene(), "gravity", {1: (0, 0, -9.81), 10: (0, 0, 9.81)})
    first, later = person(locked=is_locked), person((2, 0, 0), use_scene_range=False, frame_start=20, frame_end=49)
    assert "do not stand the same way up" in refusal(later, first, ball((9, 0, 0)))


def test_fill_leaves_room_for_a_capsule_in_the_container():
    statue = person(height=0.7, radius=0.08)
    bake(statue)
    statue.carom.locked = True
    centres = spheres(fill(marble(), jar(), count=14))[0]
    assert centres[:, 2].max() > 0.3
    assert np.linalg.norm(centres[:, :2], axis=1).min() == about(0.18, 0.002)


@pytest.mark.parametrize("mode", ["REFLECT", "ROLL", "SLIDE", "FOLLOW"])
def test_a_cut_that_puts_an_axis_through_a_centre_is_warned_of(mode, any_engine):
    figure, floating = person(mode="FOLLOW"), ball((0, 0, 1), radius=0.1, mode=mode, lock_axes=(False, False, True))
    key(figure, "location", {1: (-2, 0, 0), 20: (0, 0, 0)}, "CONSTANT")
    if mode == "FOLLOW":
        key(floating, "location", {1: (0, 0, 1), 49: (0, 0, 1)})
    warnings = bake(floating, figure)
    assert f'"{figure.name}"' in warnings and "frame 20" in warnings
