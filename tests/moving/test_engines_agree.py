"""A scene that glides or creeps gives the still scene's path in its own frame, and the fast path the general one's."""

import math

import bpy
import numpy as np
import pytest

from support import internal
from support.build import bake, ball, block, gliding, ground, key, last_for, primitive, scene, terrain, wall_at
from support.judge import stays_clear
from support.playback import about, after, key_times, trail
from support.rolling import hoop, lathed, rolling, tube
from support.walking import ramp, stairs, walker

SECONDS = 3


def smooth_ball():
    dome = primitive("ico_sphere", subdivisions=2, radius=1, location=(3, 0.4, 0))
    dome.data.shade_smooth()
    return dome


def helix():
    return tube([(0.1 * math.cos(a), 0.1 * math.sin(a), -0.004 * a) for a in np.linspace(-0.2, 25, 150)], 0.01)


def turned_wall():
    wall = wall_at(2)
    wall.rotation_euler.z = 0.5
    return wall


#: Each makes a body, and then its colliders.
SHOTS = {
    "reflect in a room": lambda: (ball(velocity=(3, 2, 1), bounciness=0.8), block((0, 0, 0), 3)),
    "reflect to rest": lambda: (ball((0, 0, 0.15), (1.5, 0, 0), 0.1, use_gravity=True, bounciness=0.8), ground()),
    "reflect smoothly": lambda: (ball(velocity=(2, 0, 0), normals="SMOOTH"), smooth_ball()),
    "roll smoothly": lambda: (ball((2.5, 0, 2), mode="ROLL", normals="SMOOTH"), smooth_ball()),
    "roll to rest": lambda: (ball((0, 0, 1), (2, 0.5, 0), mode="ROLL", rolling_resistance=0.1), ground(), wall_at(2)),
    "roll in a loop": lambda: (rolling((0, 0, 0.1 - math.cos(math.pi / 48)), (3, 0, 0)), hoop(1, 48, 9)),
    "slide along a wall": lambda: (ball(velocity=(2, 0, 0), mode="SLIDE", keep_speed=False), turned_wall()),
    "walk up a ramp": lambda: (walker((-1, 0, 0.25), (1, 0.2, 0)), ground(), ramp(20)),
    "walk up stairs": lambda: (walker((-1, 0, 0.25), (1, 0, 0), step_height=0.2), ground(), stairs(0.15, 0.4)),
    "walk off a ledge": lambda: (walker((0, 0, 1.25), (1, 0, 0)), ground(), block((0, 0, 0.5), 1)),
    "walk along a wall": lambda: (walker((0, 0, 0.25), (1.5, 0, 0)), ground(), turned_wall()),
}
#: These are too rough for steps to follow as closely.
TRACKS = {
    "funnel": lambda: (
        ball((0.09, 0, 0.06), (0, 0.4, 0), 0.008, mode="ROLL"),
        lathed([(0.012, -0.1), (0.012, 0), (0.03, 0.02), (0.06, 0.035), (0.11, 0.05), (0.11, 0.09)], 48),
    ),
    "helix": lambda: (ball((0.1, 0, -0.004), radius=0.004, mode="ROLL"), helix()),
}


def played(make, velocity=(0, 0, 0)):
    """The path in the scene's own frame, the times of the impacts, and the number of keys."""
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    last_for(SECONDS)
    body, *colliders = make()
    colliders = [each for part in colliders for each in (part if isinstance(part, list) else [part])]
    if any(velocity):
        for collider in colliders:
            gliding(collider, velocity, SECONDS)
        # A walker goes with its ground by itself.
        if not (body.carom.mode == "SLIDE" and body.carom.use_gravity):
            launch = body.carom.speed * np.array(body.carom.direction.normalized()) + velocity
            body.carom.direction, body.carom.speed = launch, np.linalg.norm(launch)
    bake(body, *colliders)
    assert stays_clear([body], body.carom.last_bake.radius, colliders)
    path = trail(body, 0, SECONDS, 61) - np.outer(np.linspace(0, SECONDS, 61), velocity)
    return path, [event.frame for event in body.carom.events()], len(key_times(body))


@pytest.mark.parametrize("velocity", [(0, 0, 3e-4), (0.3, -0.2, -0.4)], ids=["creeps", "glides"])
@pytest.mark.parametrize("name", SHOTS)
def test_a_scene_that_moves_steadily_is_as_a_still_one(name, velocity, either_engine):
    path, impacts, _ = played(SHOTS[name])
    moved, struck, _ = played(SHOTS[name], velocity)
    assert moved == about(path, 0.003 if either_engine == "gliding frame" else 0.02)
    assert struck == about(impacts, 0.01 if either_engine == "gliding frame" else 0.3)


@pytest.mark.parametrize("name", TRACKS)
def test_a_marble_track_that_glides_gives_the_same_run_in_about_as_many_keys(name):
    path, impacts, keys = played(TRACKS[name])
    moved, struck, moved_keys = played(TRACKS[name], (0.05, 0, 0))
    assert moved == about(path, 0.002) and struck == about(impacts, 0.05) and moved_keys <= 1.2 * keys


def test_a_follow_body_goes_round_a_pillar_that_creeps_as_round_a_still_one():
    def make():
        key(camera := ball(mode="FOLLOW"), "location", {1: (0, 0, 0), 73: (4, 0, 0)})
        return camera, primitive("cylinder", radius=0.5, location=(2, 0.3, 0))

    (path, impacts, _), (moved, struck, _) = played(make), played(make, (0, 0, 3e-4))
    assert moved == about(path, 0.01) and struck == about(impacts, 0.05)


def test_the_air_stays_still_round_a_floor_that_glides(either_engine):
    """Without friction the floor plays no part, so the ball slows as it would in flight."""
    body = ball((0, 0, 0.25), (2, 0, 0), mode="ROLL", friction=0, rolling_resistance=0, drag=0.05)
    bake(body, gliding(ground(), (0.4, 0, 0)))
    assert after(body, 2)[0] == about(math.log(1 + 0.05 * 2 * 2) / 0.05, 0.003)


def test_a_ball_on_a_gliding_floor_strikes_what_stands_still_and_stops_at_max_impacts():
    body = rolling((0, 0, 0.1), (2, 0, 0), friction=0, restitution=1, max_bounces=2)
    floor, fence, post = gliding(ground(), (0.5, 0, 0)), gliding(wall_at(-1.1), (0.5, 0, 0)), wall_at(1.1)
    bake(body, floor, fence, post)
    assert [event.frame for event in body.carom.events()] == about([13, 1 + 24 * 1.2], 0.01)
    # From there the fence pushes it along.
    assert trail(body, 1.2, 2, 2)[:, 0] == about((-0.4, 0), 1e-3) and body.carom.last_bake.outcome == "STOPPED"


@pytest.mark.parametrize("velocity", [(0, 0, -1), (1, 0, -3), (0, 0, 2)])
def test_a_walker_that_starts_on_a_lift_stays_on_it(velocity, either_engine):
    body = walker((0, 0, 0.25), step_height=0.2)
    bake(body, gliding(ground(), velocity))
    assert trail(body, 0, 2, 49) == about(np.outer(np.linspace(0, 2, 49), velocity) + np.array((0, 0, 0.25)), 1e-3)
    assert not body.carom.events()


@pytest.mark.parametrize(
    "settings", [{}, {"drag": 0.1, "rolling_resistance": 0.05}, {"inertia": "HOLLOW", "spin": (0, 20, 30)}]
)
def test_the_fast_path_agrees_with_the_general_one(settings, monkeypatch):
    roller, runs = internal("physics.rolling.fast_path").FastRoller, []
    bowl, run = terrain(4, 80, lambda x, y: 0.05 * (x * x + 1.5 * y * y)), roller.run
    scene().frame_end = 97
    body = rolling((0, 0, 0.1001), (1.5, 1, 0), **{"rolling_resistance": 0.01} | settings)
    monkeypatch.setattr(roller, "run", lambda *arguments: runs.append(run(*arguments)) or runs[-1])
    bake(body, bowl)
    fast, impacts = trail(body, 0, 4, 60), len(body.carom.events())
    assert sum(arc.duration for arcs, _ in runs for arc in arcs) > 3
    monkeypatch.setattr(roller, "run", lambda *_: ([], []))
    bake(body)
    assert trail(body, 0, 4, 60) == about(fast, 0.01) and len(body.carom.events()) == impacts
