"""Random solids, and the momentum and the energy that Blender plays them with."""

from typing import NamedTuple

import numpy as np
from mathutils import Matrix
from soak.arena import mesh_object
from solids.straying import turn_by

from support.brute_force.film import Film, playable
from support.brute_force.forms import Form
from support.brute_force.inspection import Ball
from support.brute_force.solid_inspection import SolidInspection
from support.build import bake, ball, block, launch, primitive, scene
from support.playback import frame_of
from support.rolling import LOSSLESS, as_vector


def solid(shape, reach, location, velocity=(0, 0, 0), turn=None, **settings):
    """It has no losses but those in `settings`."""
    obj = mesh_object("Solid", shape.moved(linear=reach * np.eye(3)), location=location)
    obj.rotation_euler = (0, 0, 0) if turn is None else Matrix(turn.tolist()).to_euler()
    return Form(launch(obj, velocity, **LOSSLESS | {"shape": "MESH"} | settings))


def sphere(radius, location, velocity=(0, 0, 0), **settings):
    return Ball(ball(location, velocity, radius, **LOSSLESS | settings), radius, np.zeros(3), np.array(location, float))


def inspected(bodies, still=(), moving=()):
    between = np.random.default_rng(0).uniform
    return SolidInspection(bodies, [*still], [*moving], scene().frame_start, scene().frame_end, between)


def bake_all(bodies, colliders=()):
    """Returns the number of impacts. None may warn, except that gravity is off or that there is no collider."""
    bake(*(body.obj for body in bodies), *colliders)
    warnings = [warning for body in bodies for warning in body.obj.carom.last_bake.warnings()]
    assert all("uses gravity" in warning or "flies freely" in warning for warning in warnings), warnings
    return sum(body.obj.carom.last_bake.impact_count for body in bodies)


class Totals(NamedTuple):
    momentum: np.ndarray
    #: About the world's origin.
    angular_momentum: np.ndarray
    #: With that of the height.
    energy: float


def _totals(body, centre, turn, velocity, spin):
    mass, gravity = body.obj.carom.mass, np.array(scene().gravity) * scene().use_gravity
    own = (turn @ body.inertia @ turn.T if isinstance(body, Form) else 0.4 * body.radius**2 * np.eye(3)) @ spin
    energy = (velocity @ velocity + own @ spin) / 2 - gravity @ centre
    return mass * np.array([*velocity, *np.cross(centre, velocity) + own, energy])


def _summed(rows):
    total = np.sum(rows, axis=0)
    return Totals(total[:3], total[3:6], total[6])


def at_launch(bodies):
    """From the settings of free bodies."""
    rows = []
    for body in bodies:
        settings = body.obj.carom
        velocity = settings.speed * np.array(settings.direction.normalized())
        rows.append(_totals(body, body.start, np.eye(3), velocity, np.array(settings.spin)))
    return _summed(rows)


def played(bodies, start, end, count=60):
    """The means between two times. The error of the keys cancels from each of the `count` intervals to the next."""
    film = Film(bodies, [])
    film.take(playable(np.linspace(frame_of(start), frame_of(end), count + 1)))
    rows = []
    for number, body in enumerate(bodies):
        centres, matrices = film.centres[:, number], film.matrices[:, number]
        turns = body.turns(matrices) if isinstance(body, Form) else matrices[:, :3, :3]
        for i, seconds in enumerate(np.diff(film.frames) / scene().render.fps):
            velocity, spin = (centres[i + 1] - centres[i]) / seconds, as_vector(turns[i + 1] @ turns[i].T) / seconds
            halfway = turn_by(spin * seconds / 2) @ turns[i]
            rows.append(_totals(body, centres[i : i + 2].mean(axis=0), halfway, velocity, spin) / count)
    return _summed(rows)


def box(sides, location, velocity=(0, 0, 0), **settings):
    """It has no losses but those in `settings`."""
    return launch(block(location, sides), velocity, **LOSSLESS | {"shape": "MESH"} | settings)


def coin(location, velocity=(0, 0, 0), **settings):
    obj = primitive("cylinder", radius=0.012, depth=0.002, location=location)
    return launch(obj, velocity, **{"mode": "ROLL", "mass": 0.007} | settings)


def bake_clear(solids, balls=(), still=(), moving=()):
    """Bakes objects, and returns whether brute force finds none too deep."""
    bodies = [*map(Form, solids), *(Ball(obj, obj.carom.radius, np.zeros(3), np.array(obj.location)) for obj in balls)]
    bake_all(bodies, [*still, *moving])
    assert inspected(bodies, still, moving).breaches == {}
    return True
