"""A solid's keys against trajectories that are made up to be hard, and so do not depend on the simulator."""

import math

import numpy as np
import pytest
from straying import COIN, DIE, DOMINO, PLANK, baked, frames_to_judge, in_steps, solid, strays, turn_by

from support.build import add, ball, curves, ground, key, last_for, launch, primitive, scene
from support.playback import about, key_dump, key_times, matrix_on

MODES = "XYZ", "ZXY", "YXZ", "QUATERNION", "AXIS_ANGLE"
TURNS = {"QUATERNION": "rotation_quaternion", "AXIS_ANGLE": "rotation_axis_angle"}


def turn_keys(body):
    return key_times(body, TURNS.get(body.rotation_mode, "rotation_euler"))


def changing(body):
    """The channels and components whose keys or handles are not all level."""
    return [name for name, keys in key_dump(body).items() if len({row[n] for row in keys for n in (1, 3, 5)}) > 1]


def tumbling(seed=0, spin=20.0, hops=(0.2, 0.13, 0.08, 0.03, 0.01, 0.002, 0.0003, 0.0002, 0.0001)):
    """Hops that each have a wobbling spin of their own, and then a rest."""
    chance, ends = np.random.default_rng(seed), np.cumsum([0, *hops])
    spins, wobbles = chance.normal(size=(2, len(hops), 3)) * spin / 2
    drifts = chance.normal(size=(len(hops), 2)) * 0.3

    def motion(time):
        hop = min(ends.searchsorted(time, "right") - 1, len(hops) - 1)
        since = min(time, ends[-1]) - ends[hop]
        level = np.array(hops[:hop]) @ drifts[:hop] + since * drifts[hop]
        return (*level, 4.9 * since * (hops[hop] - since)), spins[hop] + 0.2 * wobbles[hop] * math.sin(20 * since)

    return in_steps(motion, 0.002, ends[1:], [(ends[-1], math.inf)])


def toppling(wait=0.5, fall=0.25, askew=0.0):
    """A domino that stands, pivots about an edge until it lies flat, and rests."""
    arm = np.array((-DOMINO[0] / 2, 0, DOMINO[2] / 2))

    def motion(time):
        share = np.clip((time - wait) / fall, 0, 1)
        return turn_by(np.array((0, math.pi / 2 * share**2, 0))) @ arm - arm, np.array(
            (askew, 1, 0)
        ) * math.pi * share / fall

    return in_steps(motion, 0.001, (wait, wait + fall), [(0, wait), (wait + fall, math.inf)])


def turning(axis, rate, step=0.002):
    return in_steps(lambda time: ((0, 0, 0), np.multiply(axis, rate(time))), step)


@pytest.mark.parametrize("size", [COIN, DIE, PLANK], ids=["coin", "die", "plank"])
@pytest.mark.parametrize("mode", MODES)
def test_no_point_of_a_tumbling_solid_strays(mode, size):
    body = solid(size, mode=mode)
    assert strays(baked(body, ground(), made=tumbling(MODES.index(mode)))).max() < 0.005
    assert not body.carom.last_bake.warnings()


def test_flight_is_one_span_of_the_location_and_keys_stay_apart_unless_it_matters():
    die = solid(DIE)
    baked(die, ground(), made=tumbling(hops=(0.3, 0.2, 0.000002)))
    assert key_times(die) == about([1, 8.2, 13, 49], 0.0003)
    assert len(turn_keys(die)) < 30 and np.diff(turn_keys(die)).min() > 0.01


@pytest.mark.parametrize("askew", [0, 1e-5, 1e-3, 0.02])
@pytest.mark.parametrize("middle", [(0, 0, 0), (0, 0, 0.5)], ids=["centred", "origin at its foot"])
def test_a_domino_falls_into_gimbal_lock_and_its_rests_are_level(middle, askew):
    domino = solid(DOMINO, middle=middle)
    assert strays(baked(domino, ground(), made=toppling(askew=askew))).max() < 0.005
    assert domino.carom.last_bake.key_count <= (8 if askew < 1e-4 else 25)
    for rest in ((1, 7.3, 13), (19.001, 30.7, 49)):
        assert len({tuple(curve.evaluate(frame) for curve in curves(domino)) for frame in rest}) == 1


@pytest.mark.parametrize("mode", ["XYZ", "AXIS_ANGLE"])
def test_it_waits_at_a_singularity_and_then_leaves_it_any_way(mode):
    body = solid(DOMINO, mode=mode)
    body.rotation_euler = 0, math.pi / 2, 0
    made = in_steps(lambda _: ((0, 0, 0), (3, 1, 5)), rests=[(0, 0.5), (1, math.inf)])
    assert strays(baked(body, ground(), made=made)).max() < 0.005
    assert (matrix_on(body, 1) == matrix_on(body, 12.5)).all()


def under(body, moving=False):
    body.parent = add("Parent", location=(0.1, 0, 0.05), rotation_euler=(0.3, 0.2, 1), scale=(-2, 2, 2))
    if moving:
        key(body.parent, "location", {1: (0.1, 0, 0), 7: (0.2, 0.1, 0), 20: (0, 0, 0.1)}, moving)
        key(body.parent, "rotation_euler", {1: (0.3, 0.2, 1), 9: (1, 0, 2), 20: (0, 0, 0)}, moving)


def with_deltas(body):
    body.delta_location, body.delta_rotation_euler, body.delta_scale = (0.1, 0, 0), (0.5, 1, -2), (1, -1.5, 1)


def late(start):
    scene().frame_end, scene().frame_start = start + 20, start


def ramped(_body):
    key(scene().carom, "time_scale", {1: 1.0, 4: 1.0, 7: 0.0, 9: 0.0, 12: 1.5}, "BEZIER")


def whirled(body):
    body.parent = add("Parent")
    key(body.parent, "rotation_euler", {1: (0, 0, 0), 21: (0, 0, 20)})


def held_and_let_go(body):
    hold = body.constraints.new("CHILD_OF")
    hold.target, hold.set_inverse_pending = add("Hand"), False
    key(hold.target, "rotation_euler", {1: (0, 0, 0), 20: (1, 0, 2)})
    key(hold, "influence", {1: 1, 6: 0, 12: 1}, "CONSTANT")


SET_UPS = {
    "mirrored": lambda body: setattr(body, "scale", (0.0075, -0.024, 0.048)),
    "deltas": with_deltas,
    "keyed deltas": lambda body: key(body, "delta_rotation_euler", {1: (0, 0, 0), 10: (1, 0, 1)}, "BEZIER"),
    "still parent": under,
    "moving parent": lambda body: under(body, "BEZIER"),
    "jumping parent": lambda body: under(body, "CONSTANT"),
    "whirling parent": whirled,
    "Child Of": held_and_let_go,
    "subframe": lambda body: setattr(body.carom, "subframe", 0.37),
    "speed ramp": ramped,
    "across frame 512": lambda _: late(505),
    "before frame 0": lambda body: [
        setattr(body.carom, *pair) for pair in [("use_scene_range", False), ("frame_start", -8), ("frame_end", 12)]
    ],
}


@pytest.mark.parametrize("name", SET_UPS)
def test_the_keys_allow_for_all_that_places_the_object(name):
    scene().frame_end = 21
    body = solid(DOMINO, middle=(0.2, 0, 0.5))
    body.rotation_euler = 0.4, -1, 2
    SET_UPS[name](body)
    assert strays(baked(body, ground(-1), made=tumbling())).max() < 0.005
    assert not body.carom.last_bake.warnings()


def test_a_parent_that_jitters_ends_the_fit_with_a_warning():
    scene().frame_end = 3
    whirled(body := solid(COIN))
    curves(body.parent)[0].modifiers.new("NOISE").scale = 0.001
    baked(body, ground(), made=tumbling())
    assert "too jittery" in body.carom.last_bake.warnings()[0] and body.carom.last_bake.key_count < 800


@pytest.mark.parametrize(("distance", "warns"), [(0.5, False), (30, True)])
def test_an_origin_that_is_far_off_either_holds_or_gets_a_warning(distance, warns):
    coin = solid(COIN, middle=(distance / COIN[0], 0, 0))
    result = baked(coin, ground(), made=tumbling())
    assert ["too far from its origin" in text for text in coin.carom.last_bake.warnings()] == [True] * warns
    assert warns or strays(result).max() < 0.005


def test_keys_on_every_frame_are_true_there_and_warn_of_a_spin_that_they_cannot_show():
    body = solid(DOMINO, middle=(0, 0, 0.5), key_mode="FRAMES")
    assert strays(baked(body, ground(), made=tumbling()), range(1, 50)).max() < 1e-4
    assert key_times(body) == about(range(1, 50)) and not body.carom.last_bake.warnings()
    baked(body, ground(), made=tumbling(spin=300))
    assert "half a turn a frame" in body.carom.last_bake.warnings()[0]


def test_a_spin_that_a_ball_would_show_slower_is_shown_as_it_is():
    scene().frame_end = 2
    body = solid(COIN)
    assert strays(baked(body, ground(), made=turning((0.6, 0, 0.8), lambda _: 3000))).max() < 0.005
    assert not body.carom.last_bake.warnings()


@pytest.mark.parametrize(
    ("mode", "tilt", "axis", "index"),
    [("XYZ", (0, 0.3, 0.7), "Y", 1), ("XYZ", (0.2, 0.3, 0.7), "X", 0), ("XYZ", (math.pi / 2, 0, 0), "Y", 2),
     ("ZYX", (1, 2, 3), "Z", 2), ("AXIS_ANGLE", (0, 0, 0), "X", 0)],
)  # fmt: skip
def test_a_wheel_that_turns_a_hundred_times_has_two_keys_in_one_value(mode, tilt, axis, index):
    last_for(10)
    wheel = solid(0.1, mode=mode, joint="HINGE", joint_axis=axis)
    wheel.rotation_euler = tilt
    about_axis = matrix_on(wheel, 1)[:3, "XYZ".index(axis)] * 10
    result = baked(wheel, ground(), made=turning(about_axis, lambda _: 10 * math.tau, 0.01))
    assert changing(wheel) == [(TURNS.get(mode, "rotation_euler"), index)] and wheel.carom.last_bake.key_count == 2
    assert strays(result).max() < 0.005


@pytest.mark.parametrize(("mode", "tilt", "most"), [("XYZ", 0, 5), ("XYZ", 0.4, 6), ("QUATERNION", 0, 6)])
def test_a_pendulum_has_a_handful_of_keys_for_each_swing(mode, tilt, most):
    last_for(8)
    rod = solid((0.02, 0.02, 1), (0, 0, 2), (0, 0, -0.5), joint="HINGE")
    rod.rotation_euler = tilt, 0, tilt
    rod.rotation_mode = mode
    axis = matrix_on(rod, 1)[:3, 1] / 0.02
    result = baked(rod, ground(), made=turning(axis, lambda time: 0.2 * 3.83 * math.sin(3.83 * time), 0.003))
    assert strays(result).max() < 0.005 and key_times(rod) == about([1, 193])
    assert rod.carom.last_bake.key_count == len(turn_keys(rod)) <= most * 8 * 3.83 / math.pi
    assert all(path != "location" for path, _ in changing(rod))


def test_a_see_saw_passes_gimbal_lock_in_one_value():
    plank = solid(PLANK, joint="HINGE")
    plank.rotation_euler.z = 0.5
    result = baked(plank, ground(), made=turning((-math.sin(0.5), math.cos(0.5), 0), lambda time: 1.5 * time, 0.005))
    assert strays(result).max() < 0.005 and changing(plank) == [("rotation_euler", 1)]
    assert plank.carom.last_bake.key_count == 2


@pytest.mark.parametrize("mode", ["XYZ", "QUATERNION", "AXIS_ANGLE"])
def test_a_slider_keeps_its_rotation_exactly(mode):
    plunger = solid(DOMINO, joint="SLIDER", joint_axis="X")
    plunger.rotation_euler = 0.3, math.pi / 2, 1
    plunger.rotation_mode = mode
    before = matrix_on(plunger, 1)
    made = in_steps(lambda time: (before[:3, 0] * 5 * math.sin(9 * time), (0, 0, 0)))
    assert strays(baked(plunger, ground(), made=made)).max() < 0.005
    assert (matrix_on(plunger, 20.3)[:3, :3] == before[:3, :3]).all() and len(turn_keys(plunger)) == 2


def test_one_that_never_moves_gets_two_level_keys():
    body = solid(DOMINO, middle=(0, 0, 0.5))
    body.rotation_euler = 0.1, 0.2, 0.3
    before = matrix_on(body, 1)
    baked(body, ground(), made=in_steps(lambda _: ((0, 0, 0), (0, 0, 0)), rests=[(0.1, 0.5)]))
    assert body.carom.last_bake.key_count == 2 and changing(body) == [] and (matrix_on(body, 9) == before).all()


def test_a_small_ball_in_the_bake_tightens_the_keys_of_a_large_solid():
    wheel, marble = (
        solid((0.4, 0.2, 0.4), middle=(0, 0, -0.2), joint="HINGE", joint_damping=0),
        ball((3, 0, 0.004), radius=0.004, mode="ROLL"),
    )
    wheel.rotation_euler.y = 1
    assert strays(baked(wheel, marble, ground())).max() * 0.1 < 0.004 * 0.004
    assert len(turn_keys(wheel)) > 4


@pytest.mark.parametrize("joint", ["HINGE", "SLIDER"])
def test_a_simulated_joint_that_swings_widely_has_few_keys(joint):
    part = solid((0.02, 0.02, 1), (0, 0, 2), (0, 0, -0.5), joint=joint, joint_damping=0)
    if joint == "HINGE":
        part.rotation_euler.y = 1.5
    else:
        part.carom.joint_spring, part.carom.joint_rest = 12, 0.5
    assert strays(baked(part, ground(-1))).max() < 0.005
    assert 4 < part.carom.last_bake.key_count < 22


def test_a_simulated_coin_rattles_to_rest_and_is_never_in_the_floor():
    coin = launch(primitive("cylinder", radius=0.012, depth=0.002, location=(0, 0, 0.03)), (0.1, 0, 0), mode="ROLL")
    coin.carom.spin, coin.carom.restitution = (20, 10, 5), 0.4
    result = baked(coin, ground())
    assert strays(result).max() < 0.005 and not coin.carom.last_bake.warnings()
    points = np.array([(*vertex.co, 1) for vertex in coin.data.vertices])
    frames = (turn_keys(coin)[:, None] + (-9e-5, 0, 9e-5, 0.003)).ravel()
    assert min((points @ matrix_on(coin, frame)[2]).min() for frame in frames) > -0.01 * 0.001


def test_a_marble_that_rattles_on_a_hinge_takes_no_short_cuts_and_gets_no_warning():
    scene().frame_end, scene().frame_start = 3001, 3000
    scene().render.fps = 12
    paddle = solid((0.2, 0.1, 0.02), (0, 0, 0), joint="HINGE", joint_axis="Z", restitution=1)
    marble = ball((0.05, 0, 0.0111), (0, 0, 0.5), 0.001, mode="ROLL", restitution=0.95, mass=0.001)
    baked(paddle, marble, ground(0.0122))
    heights = [matrix_on(marble, frame)[2, 3] for frame in frames_to_judge(marble)]
    assert marble.carom.last_bake.impact_count > 20 and min(heights) > 0.011 - 1e-5
    assert all(np.abs(key_times(marble) - impact.frame).min() < 1e-3 for impact in marble.carom.events()[:20])
    assert not paddle.carom.last_bake.warnings() + marble.carom.last_bake.warnings()
