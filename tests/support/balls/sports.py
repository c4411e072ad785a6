"""Published measurements of real balls, and the same measurements of what Blender plays.

`tools/measurements_page.py` writes them into the manual.
"""

import math
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import bpy
import numpy as np

from ..build import GRAVITY, bake, ball, ground, key, last_for, scene, wall_at
from ..heaps import column, jar, loose_balls, physics, simulated
from ..playback import after, frame_of, matrix_on, pace, trail
from .presets import files, with_preset, with_surface

YARD, MPH = 0.9144, 0.44704
AIR_DENSITY = 1.2


class Figure(NamedTuple):
    """A published value or range, and the share by which Carom may miss it. Carom must lie within a range."""

    what: str
    published: float | tuple[float, float]
    allowed: float = 0.0

    def is_met_by(self, value):
        low, high = np.broadcast_to(self.published, 2)
        return low * (1 - self.allowed) <= value <= high * (1 + self.allowed)


class Case(NamedTuple):
    name: str
    source: str
    measure: Callable[[], list[float]]  # in an empty scene, with a value for each figure
    figures: list[Figure]
    #: Its last digits change with any change of the engine, so the page need only be near.
    is_chaotic: bool = False


def real(name):
    """The radius and the mass of a preset's ball."""
    notes = files.read_preset(Path(bpy.utils.preset_find(name.replace(" ", "_"), files.BALLS.folder))).notes
    return notes["diameter"] / 2, notes["mass"]


def real_ball(name, underside=(0, 0, 0), velocity=(0, 0, 0), **settings):
    radius, _ = real(name)
    return with_preset(ball(np.add(underside, (0, 0, radius)), velocity, radius, **settings), name)


def impact_times(body):
    return [(event.frame - scene().frame_start) / scene().render.fps for event in body.carom.events()]


def heading(speed, degrees):
    return speed * math.cos(math.radians(degrees)), 0, speed * math.sin(math.radians(degrees))


def golf(mph, degrees, rpm):
    last_for(9)
    spin = (0, -rpm * math.tau / 60, 0)
    bake(
        shot := real_ball("Golf Ball", (0, 0, 0.01), heading(mph * MPH, degrees), spin=spin, key_spin=False),
        ground(0, 400),
    )
    return [shot.carom.events()[0].location.x / YARD, trail(shot, 0, impact_times(shot)[0])[:, 2].max() / YARD]


def free_kick():
    bake(kick := real_ball("Football", (0, 0, 0.01), heading(25, 18), spin=(0, 0, 63)), ground())
    return list(kick.carom.events()[0].location[:2])


def drop(name, height, surface="Hard"):
    last_for(3)
    bake(body := real_ball(name, (0, 0, height)), with_surface(ground(), surface))
    return [trail(body, *impact_times(body)[:2], 61)[:, 2].max() - body.carom.radius]


def bounce(name, velocity):
    """The velocity and the spin with which it leaves a floor that it strikes without spin."""
    last_for(0.5)
    bake(body := real_ball(name, (0, 0, 1e-4), velocity), ground())
    start, window = impact_times(body)[0] + 0.002, 0.004
    first, last = (matrix_on(body, frame_of(time)) for time in (start, start + window))
    turn = math.acos(min((np.trace(first[:3, :3].T @ last[:3, :3]) - 1) / 2, 1))
    return (last - first)[:3, 3] / window + (0, 0, GRAVITY * (0.002 + window / 2)), turn / window


def restitution(name, *speeds):
    return [in_a_new_scene(lambda speed=speed: bounce(name, (0, 0, -speed)))[0][2] / speed for speed in speeds]


def oblique(speed, degrees):
    (along, _, up), spin = bounce("Tennis Ball", heading(speed, -degrees))
    return [math.degrees(math.atan2(up, along)), spin]


def coefficients(name, ratio):
    """Those of lift and drag, from how a flight without gravity bends and slows in a quarter of a second."""
    (radius, mass), speed = real(name), 20
    scene().use_gravity = False
    last_for(0.25)
    bake(body := real_ball(name, velocity=(speed, 0, 0), spin=(0, 0, ratio * speed / radius), key_spin=False))
    first, middle, last = trail(body, 0, 0.25, 3)
    velocity, bend = (last - first) / (0.25), (first - 2 * middle + last) / 0.125**2
    unit = AIR_DENSITY * math.pi * radius**2 / (2 * mass) * np.linalg.norm(velocity) ** 3
    return [np.cross(velocity, bend)[2] / unit, -velocity @ bend / unit]


def cushion():
    def ratio(speed):
        cloth, rail = with_surface(ground(), "Pool Cloth"), with_surface(wall_at(0.4 * speed), "Pool Cushion")
        cloth.carom_collider.rolling_resistance = 0.45
        body = real_ball("Pool Ball", velocity=(speed, 0, 0), spin=(0, speed / real("Pool Ball")[0], 0))
        bake(body, cloth, rail)
        struck = impact_times(body)[0]
        return -pace(body, struck + 0.58, 0.02)[0] / pace(body, struck - 0.15, 0.02)[0]

    return [np.mean([in_a_new_scene(lambda speed=speed: ratio(speed)) for speed in (0.5, 1, 1.5, 2)])]


def throw(speed):
    """The angle between the struck ball's path and the line of centres."""
    last_for(0.5)
    radius, _ = real("Pool Ball")
    cue = real_ball("Pool Ball", (-math.sqrt(3) * radius - 2e-4, -radius, 0), (speed, 0, 0))
    bake(cue, struck := real_ball("Pool Ball"), with_surface(ground(), "Pool Cloth"))
    x, y, _ = after(struck, 0.4)
    return 30 - math.degrees(math.atan2(y, x))


def roll(name, surface, speed):
    last_for(8)
    body = real_ball(name, velocity=(speed, 0, 0), spin=(0, speed / real(name)[0], 0), key_spin=False)
    bake(body, with_surface(ground(), surface))
    return [after(body, 8)[0]]


def turntable():
    table, rate = ground(reach=3), 3.5 * math.tau / 2
    key(table, "rotation_euler", {1: (0, 0, 0), 49: (0, 0, 2 * rate)})
    ideal = {"mode": "ROLL", "friction": 2, "rolling_resistance": 0, "spin": (2 * rate * 5 / 7, 0, 0)}
    bake(body := ball((0.2, 0, 0.1), (0, 0.2 * rate * 2 / 7, 0), 0.1, **ideal), table)
    x, y, _ = trail(body, 0, 2).T
    return [np.unwrap(np.arctan2(y, x))[-1] / (2 * rate)]


def hopper():
    """The balls a second that fall through a hole of five diameters."""
    bead, start = physics.Roll(restitution=0.3, friction=0.3, rolling_resistance=0.02), 1.0
    plug = physics.still_mesh(jar(0.51, 0.001), 0, start)
    bodies, _ = simulated(loose_balls(column(900, 1.05), bead), [jar(1.05, 9, 0.5)], start + 2.2, movers=[plug])
    early, late = (sum(body.position_at(start + time)[2] < -0.1 for body in bodies) for time in (0.7, 2.2))
    return [(late - early) / 1.5]


def in_a_new_scene(measure):
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    last_for(2)
    return measure()


def _air(name, source, ratio, lift, drag=None):
    figures = [Figure("lift coefficient", lift, 0.1), *([Figure("drag coefficient", drag, 0.1)] if drag else [])]
    return Case(f"{name} at S = {ratio}", source, lambda: coefficients(name, ratio)[: len(figures)], figures)


def _drop(name, height, source, rebound, allowed=0.0, surface="Hard"):
    title = f"{name} from {height} m" + f" on {surface}" * (surface != "Hard")
    return Case(title, source, lambda: drop(name, height, surface), [Figure("rebound, m", rebound, allowed)])


#: By the headings of the page.
CASES = {
    "Flight": [
        Case(
            "Golf drive: 167 mph, 10.9°, 2,686 rpm",
            "TrackMan's tour average",
            lambda: golf(167, 10.9, 2686),
            [Figure("carry, yd", 275, 0.05), Figure("apex, yd", 32, 0.1)],
        ),
        Case(
            "Golf wedge: 102 mph, 24.2°, 9,304 rpm",
            "TrackMan's tour average",
            lambda: golf(102, 24.2, 9304),
            [Figure("carry, yd", 136, 0.05), Figure("apex, yd", 29, 0.1)],
        ),
        Case(
            "Free kick: 25 m/s, 18°, 63 rad/s of side spin",
            "Worked out from Goff and Carré's coefficients",
            free_kick,
            [Figure("carry, m", 26.8, 0.05), Figure("bend, m", 5.1, 0.05)],
        ),
    ],
    "Lift and drag": [
        _air("Golf Ball", "Bearman and Harvey", 0.06, 0.136, 0.247),
        _air("Golf Ball", "Bearman and Harvey", 0.14, 0.207, 0.266),
        _air("Golf Ball", "Bearman and Harvey", 0.45, 0.372, 0.388),
        _air("Football", "Goff and Carré", 0.3, 0.25, 0.286),
        _air("Tennis Ball", "Štěpánek", 0.1, 0.0845),
        _air("Tennis Ball", "Štěpánek", 0.5, 0.251),
        _air("Baseball", "The usual fit, 1.5 S", 0.05, 0.075),
        _air("Baseball", "The usual fit, 0.09 + 0.6 S", 0.3, 0.27),
    ],
    "Bounce": [
        _drop("Basketball", 1.8, "FIBA's rules", (1.035, 1.085)),
        _drop("Ping-Pong", 0.3, "The rules of table tennis", 0.23, 0.02),
        _drop("Tennis Ball", 2.54, "The ITF's rules", (1.35, 1.47)),
        _drop("Football", 2, "FIFA's turf test, on concrete", 1.35, 0.02),
        _drop("Football", 2, "FIFA's turf test", (0.65, 0.85), surface="Grass"),
        Case(
            "Tennis Ball, square on",
            "Cross, 1999",
            lambda: restitution("Tennis Ball", 4, 17),
            [Figure("restitution at 4 m/s", 0.76, 0.06), Figure("restitution at 17 m/s", 0.64, 0.06)],
        ),
        Case(
            "Tennis Ball at 20° and 3.53 m/s",
            "Cross, 2002",
            lambda: oblique(3.53, 20),
            [Figure("angle out, °", 27.2, 0.05), Figure("spin, rad/s", 78.5, 0.12)],
        ),
        Case(
            "Tennis Ball at 45° and 3.70 m/s",
            "Cross, 2002",
            lambda: oblique(3.7, 45),
            [Figure("angle out, °", 51.3, 0.05), Figure("spin, rad/s", 49.9, 0.12)],
        ),
    ],
    "On the ground": [
        Case(
            "Pool Ball rolling into Pool Cushion at 0.5 to 2 m/s",
            "15 hits of a filmed carom match",
            cushion,
            [Figure("speed 0.58 s after, over speed 0.15 s before", 0.561, 0.03)],
        ),
        Case(
            "Pool Ball, a 30° stun cut",
            "pooltool 0.6",
            lambda: [in_a_new_scene(lambda speed=speed: throw(speed)) for speed in (0.6, 1.4, 3.2)],
            [Figure(f"throw at {speed} m/s, °", angle, 0.1) for speed, angle in ((0.6, 4.8), (1.4, 3.5), (3.2, 1.6))],
        ),
        Case(
            "Golf Ball at 1.83 m/s on Putting Green",
            "A green that is 10 feet on the Stimpmeter",
            lambda: roll("Golf Ball", "Putting Green", 1.83),
            [Figure("roll, m", 3.05, 0.03)],
        ),
        Case(
            "A solid ball on a turntable",
            "Theory",
            turntable,
            [Figure("its orbit over the table's rate", 2 / 7, 0.002)],
        ),
        Case(
            "900 balls of 0.2 m in a hopper, with a hole of 1 m",
            "Beverloo's law",
            hopper,
            [Figure("balls a second", 0.58 * 0.6 / (4 / 3 * math.pi * 0.1**3) * GRAVITY**0.5 * 0.7**2.5, 0.2)],
            is_chaotic=True,
        ),
    ],
}
