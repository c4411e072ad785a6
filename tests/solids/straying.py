"""How far Blender plays a solid from where it was simulated, by brute force. A bake can be given its trajectory."""

from contextlib import contextmanager
from itertools import pairwise
from unittest.mock import patch

import numpy as np

from support import internal
from support.build import bake, block, launch
from support.playback import key_times, matrix_on

COIN, DIE, DOMINO, PLANK = (0.024, 0.024, 0.002), 0.016, (0.0075, 0.024, 0.048), (0.4, 0.1, 0.005)


def solid(size, place=(0.1, 0.2, 0.5), middle=(0, 0, 0), mode="XYZ", **settings):
    """`middle` is where its centre lies from its origin, in its own sizes."""
    body = launch(block(place, size), (0, 0, 0), mode="ROLL", shape="MESH", **settings)
    for vertex in body.data.vertices:
        vertex.co = np.add(vertex.co, middle)
    body.rotation_mode = mode
    return body


@contextmanager
def results_noted(made=None):
    """A dictionary of each body's result by name. `made(shot)` gives a trajectory, in place of the simulator's."""
    baking, found = internal("scene.baking.bake"), {}
    solve, result_of = baking.solve, internal("scene.simulate.solving").Solved

    def noting(shots, clock):
        for result in (result_of(shot, made(shot), []) for shot in shots) if made else solve(shots, clock):
            if isinstance(result, result_of):
                found[result.shot.name] = result
            yield result

    with patch.object(baking, "solve", noting):
        yield found


def baked(body, *others, made=None):
    """Bakes, and returns the result of the first body."""
    with results_noted(made) as found:
        bake(body, *others)
    return found[body.name]


def turn_by(vector):
    angle = np.linalg.norm(vector)
    across = np.cross(np.eye(3), vector / (angle or 1))
    return np.eye(3) + np.sin(angle) * across + (1 - np.cos(angle)) * across @ across


def turn_in(stride, seconds):
    """Only a hinge's spin changes within an arc, and that keeps its axis."""
    return turn_by(np.multiply(stride.spin, seconds) + np.multiply(stride.spin_rate, seconds**2 / 2))


def in_steps(motion, step=0.002, breaks=(), rests=()):
    """For `baked`: the trajectory of `motion(time)`, which gives the way moved and the angular velocity.

    There is an impact at each of the `breaks`. Each of the `rests`, a start and an end, is one arc.
    """
    physics, model = internal("physics"), internal("physics.core.model")

    def made(shot):
        clock, zero = shot.clock, (0.0, 0.0, 0.0)
        length = clock.duration - clock.wait
        times = np.unique([*np.arange(0, length - step / 9, step), *breaks, *np.ravel(rests)]).tolist()
        times = [t for t in times if t < length and not any(start < t < end for start, end in rests)] + [length]
        trajectory = physics.Trajectory(stepped=[(0.0, length)])
        for start, end in pairwise(times):
            (first, _), (middle, spin), (last, _) = map(motion, (start, (start + end) / 2, end))
            points = (tuple(np.add(shot.body.position, way).tolist()) for way in (first, middle, last))
            arc = internal("physics.core.arcs").parabola_through(*points, end - start, start)
            is_resting = any(since <= start < until for since, until in rests)
            trajectory.arcs.append(arc._replace(velocity=zero, acceleration=zero) if is_resting else arc)
            trajectory.strides.append(model.Stride(zero if is_resting else tuple(map(float, spin))))
        trajectory.impacts = [model.Impact(time, zero, (0.0, 0.0, 1.0), 1.0, "Ground") for time in breaks]
        return trajectory.shifted(clock.wait).after_waiting(clock.wait)

    return made


def frames_to_judge(body, count=400):
    """Frames all over its range, and among its closest keys. None is so near a key that Blender holds that."""
    paths = "location", "rotation_euler", "rotation_quaternion", "rotation_axis_angle"
    keys, chance = np.unique(np.concatenate([key_times(body, path) for path in paths])), np.random.default_rng(0)
    between = np.interp(chance.uniform(0, len(keys) - 1, count), np.arange(len(keys)), keys)
    frames = np.concatenate([between, chance.uniform(keys[0], keys[-1], count // 4)]).astype(np.float32).astype(float)
    return np.sort(
        np.concatenate([frames[np.abs(frames[:, None] - keys).min(axis=1) > 1.1e-4], keys[:: 1 + len(keys) // 30]])
    )


def strays(result, frames=None):
    """On each frame, the distance of its worst vertex from the simulated place, in halves of its least thickness."""
    shot, trajectory, _ = result
    body, arcs = shot.obj, trajectory.arcs
    points = np.array([(*vertex.co, 1) for vertex in body.data.vertices])
    turns = [np.eye(3)]
    for arc, stride in zip(arcs, trajectory.strides, strict=True):
        turns.append(turn_in(stride, arc.duration) @ turns[-1])
    arms = (points @ matrix_on(body, shot.first_frame).T)[:, :3] - arcs[0].position
    starts, found = np.array([arc.start for arc in arcs]), []
    for frame in frames_to_judge(body) if frames is None else frames:
        number = max(starts.searchsorted(time := shot.clock.time(frame), "right") - 1, 0)
        elapsed = time - starts[number]
        turn = turn_in(trajectory.strides[number], elapsed) @ turns[number]
        true = arms @ turn.T + arcs[number].position_at(elapsed)
        found.append(np.linalg.norm((points @ matrix_on(body, frame).T)[:, :3] - true, axis=1).max())
    return np.array(found) / shot.body.radius
