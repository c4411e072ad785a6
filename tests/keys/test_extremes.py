"""Far from the origin, late in the timeline, or very fast: small scenes for what only the soak would otherwise meet."""

import numpy as np
import pytest
from soak.shot import Shot

from support import internal
from support.build import add, bake, ball, block, gliding, ground, key, launch, polygons, primitive, scene, wall_at
from support.judge import stays_clear
from support.playback import about, after, on_frame, show


@pytest.mark.parametrize("far", [0, 2000])
@pytest.mark.parametrize("side", [-1, 1])
@pytest.mark.parametrize("rise", [2e-6, 3e-5, 5e-4])
def test_a_walker_is_not_turned_by_a_seam_that_is_a_very_shallow_valley(rise, side, far):
    """The valley runs at 45 degrees to its way."""
    corners = [(-4, -4, 0), (4, 4, 0), (4 * side, -4 * side, 4 * rise), (-4 * side, 4 * side, 0)]
    floor = polygons(corners, [(0, 1, 2), (0, 1, 3)], location=(far, 0, 0))
    walker = ball((far - 1, 0, 0.1), (1, 0, 0), 0.1, mode="SLIDE", use_gravity=True)
    bake(walker, floor)
    assert after(walker, 2)[:2] == about((far + 1, 0), 2e-3) and walker.carom.last_bake.outcome == "FINISHED"


def test_follow_skims_a_floor_for_more_radii_than_it_could_stride():
    camera = ball(radius=0.001, mode="FOLLOW")
    key(camera, "location", {1: (-100, 0, 1), 3: (-90, 0, -1), 49: (100, 0, -1)})
    bake(camera, ground(reach=120))
    assert on_frame(camera, 26) == about((5, 0, 0.001), 1e-3)


def test_follow_finds_a_door_in_a_wall_that_it_skims_in_long_steps():
    camera = ball(radius=0.01, mode="FOLLOW")
    key(camera, "location", {1: (-10, 0, 1), 3: (-9, 0, -0.05), 49: (37, 0, -0.05)})
    bake(camera, block((-20, 0, -0.005), (40, 1, 0.01)), block((20.15, 0, -0.005), (40, 1, 0.01)))
    assert on_frame(camera, 49) == about((37, 0, -0.05), 1e-3)


def test_a_body_that_waits_to_turn_about_its_centre_is_not_run_into():
    body = primitive("cube", size=0.02)
    for vertex in body.data.vertices:
        vertex.co.y += 0.03
    paddle = gliding(wall_at(-1), (6, 0, 0))
    launch(body, (0, 1, 0), face_path=True)
    bake(body, paddle)
    (impact,) = body.carom.events()
    for frame in impact.frame + np.linspace(-0.02, 0.02, 41):
        centre = on_frame(body, frame, (0, 0.03, 0))
        assert centre[0] - paddle.matrix_world.translation.x > 0.0099


def late(first=400_000, frames=24):
    scene().frame_end, scene().frame_start = first + frames, first
    show(first)
    return first


def test_a_late_key_is_rounded_to_a_time_before_the_paddle_comes():
    first, paddle, body = late(), wall_at(-1.023), ball()
    key(paddle, "delta_location", {first: (0, 0, 0), first + 24: (24, 0, 0)})
    assert bake(body, paddle) == "" and stays_clear([body], 0.25, [paddle], per_frame=32)


def test_a_paddle_that_gets_in_between_the_times_that_keys_can_have_is_named():
    first, paddles, body = late(frames=2), (wall_at(-0.3), wall_at(0.3)), ball()
    for paddle in paddles:
        key(paddle, "delta_location", {first: (0, 0, 0), first + 2: (9, 0, 0)})
    assert '"Ball" cannot be kept out of "Wall" at frame 400000.' in bake(body, *paddles)
    with pytest.raises(AssertionError, match="deep"):
        stays_clear([body], 0.25, paddles, per_frame=32)


@pytest.mark.parametrize("first", [1, 700, 3000])
@pytest.mark.parametrize(("own", "bats"), [(0, 60), (-300, 900), (-400, -150)])
def test_a_fast_bat_stays_out_of_a_ball_while_blender_holds_its_key(own, bats, first):
    late(first, frames=2)
    bat, body = wall_at(-1.003), ball(velocity=(own, 0, 0), radius=0.01)
    key(bat, "delta_location", {first: (0, 0, 0), first + 2: (bats / 12, 0, 0)})
    assert bake(body, bat) == "" and stays_clear([body], 0.01, [bat])
    met = 0.993 / (bats - own)
    end = own * met + (2 * bats - own) * (1 / 12 - met)
    assert on_frame(body, first + 2) == about((end, 0, 0), 1e-3)


def test_a_lift_that_is_fast_from_the_first_key_on_is_named():
    body, lift = ball((0, 0, 0.01), radius=0.01), gliding(ground(), (0, 0, 60))
    assert '"Ball" cannot be kept out of "Ground" at frame 1.00' in bake(body, lift)


@pytest.mark.parametrize("first", [1, 100_000])
def test_a_jump_between_samples_is_timed_as_finely_as_keys_can_be(first):
    late(first, frames=2)
    body, wall = ball(), wall_at(-0.3)
    wall.driver_add("delta_location", 0).driver.expression = f"0.06 * (frame > {first}.52)"
    assert f'cannot be kept out of "Wall" at frame {first}.52' in bake(body, wall)
    assert [on_frame(body, first + share)[0] for share in (0.51, 0.55)] == about((0, 0.01), 1e-3)


def test_bodies_that_meet_late_and_stay_apart_get_no_warning():
    first = late(frames=4)
    bodies = ball((-0.3, 0, 0), (-30, 0, 0)), ball((1.24, 0, 0), (-60, 0, 0))
    assert "kept out" not in bake(*bodies, wall_at(-1.56))
    frames = first + np.arange(4 * 32) / 32
    assert min(np.linalg.norm(on_frame(bodies[0], f) - on_frame(bodies[1], f)) for f in frames) > 0.495


@pytest.mark.parametrize(("speed", "is_named"), [(1, False), (10, True)])
def test_a_parent_that_outruns_the_instant_round_a_key_is_named(speed, is_named):
    body = ball(velocity=(1, 0, 0), radius=0.001)
    body.parent = gliding(add("Parent"), (speed, 0, 0))
    assert ("too fast or too jittery" in bake(body, wall_at(1))) == is_named


@pytest.mark.parametrize(("speed", "is_named"), [(0.1, False), (3, True)])
def test_a_parent_that_carries_a_held_key_along_a_lock_is_named(speed, is_named):
    body = ball(velocity=(1, 0, 0), radius=0.001, lock_axes=(False, True, False))
    body.parent = gliding(add("Parent"), (0, speed, 0))
    assert ("too fast or too jittery" in bake(body, wall_at(1))) == is_named
    (impact,) = body.carom.events()
    assert (abs(on_frame(body, impact.frame + 9e-5)[1]) > 0.005 * 0.001) == is_named


@pytest.mark.parametrize(("spin", "is_named"), [(10, False), (600, True)])
def test_a_ball_that_swings_off_its_path_while_a_key_is_held_is_named(spin, is_named):
    late(1, frames=2)
    body = primitive("ico_sphere", radius=0.01)
    for vertex in body.data.vertices:
        vertex.co.x += 0.1
    launch(body, (0, 1, 0), mode="ROLL", spin=(0, 0, spin))
    assert ("too far from its origin" in bake(body, wall_at(5))) == is_named


def test_a_parent_that_outruns_a_key_in_a_glide_is_named():
    camera = ball((0, 0, 0.002), radius=0.001, mode="FOLLOW")
    camera.parent = gliding(add("Parent"), (0, 0, -10))
    key(camera, "location", {1: (0, 0, 0.002), 9: (1, 0, 0), 49: (1, 5, 0)})
    assert "too fast or too jittery" in bake(camera, ground())


@pytest.mark.parametrize("seed", range(20))
def test_three_walls_that_close_in_about_one_axis_leave_no_way_out_along_it(seed):
    turn = np.linalg.qr(np.random.default_rng(seed).normal(size=(3, 3)))[0]
    planes = [(tuple(turn @ (np.cos(angle), np.sin(angle), 0)), 0.1) for angle in (0, 2, 4)]
    assert internal("physics.core.projection").project_to_halfspaces((0.3, 0.2, 0.1), planes) is None


# What each once did. They depend on what the soak draws, so a change there must find new numbers.
PINNED = {
    "a Follow body rocks in a hollow": (1, 654),
    "a collider is sampled too coarsely late in the timeline": (1, 144),
    "a slide stalls where the skin is thick": (1, 1211),
    "a slide shuttles across a slight hollow crease": (11, 1373),
    "a walker that is wedged on the level is called stuck": (1, 2444),
    "a falling walker creeps along a doubled wall": (3, 1925),
    "keys over facets float along a locked axis": (3, 1402),
    "facets that move hand on speed along a locked axis": (0, 1941),
    "facets that move hand on speed along a locked axis in a heap": (12, 163),
    "only the first collider to overtake its keys is named": (3, 6610),
    "a Follow body zigzags down a crease in steps that are too long": (3, 9781),
    "friction chatters in the last instant of a skid": (3, 9758),
    "a parent carries a Follow body into a globe while its key is held": (0, 6748),
    "a late collider that moves within a few times is held for too long": (0, 7259),
    "a stuck body is run over by a second collider": (1, 147),
    "two bodies' rounded keys overlap with no warning": (2, 791),
    "a Follow body's rounded keys reach into another body": (2, 1571),
    "a pocket among convex things is not found at the start": (4, 7234),
    "a fast collider stops dead in a late key that is rounded": (5, 5625),
    "another body's rounded keys reach one that waits to turn": (6, 5695),
    "a fast walker that falls slowly down a corner is called stuck": (7, 2463),
    "a fast collider reaches an off-centre body that waits to turn": (1, 2248),
    "a rounded key reaches a body with a key on every frame": (1, 3015),
    "a collider's late key falls between its samples with no warning": (7, 6738),
    "a walker that is squeezed by a ball is flung through the wall": (7, 7864),
}


@pytest.mark.one_version
@pytest.mark.parametrize("name", PINNED)
def test_a_shot_of_the_soak(name, monkeypatch):
    for module in ("physics.path_repair.follower", "physics.event_loop.simulator"):
        monkeypatch.setattr(internal(module), "MOST_STEPS", 20_000)
    assert Shot(*PINNED[name], with_weather=False, with_people=False, solid_share=0).run()["failures"] == []


@pytest.mark.one_version
def test_a_follow_body_far_from_the_origin_keeps_the_easing_that_others_meet():
    assert Shot(16, 939, solid_share=0).run()["failures"] == []


@pytest.mark.one_version
def test_a_slide_round_an_edge_does_not_stall_at_a_twin_with_another_grip():
    """It is far from the origin, where the skin is thick."""
    assert Shot(14, 937, solid_share=0).run()["failures"] == []
