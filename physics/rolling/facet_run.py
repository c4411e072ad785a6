"""Plain rolling across a smooth region, facet after facet, without a sweep for each.

Most of a long roll is spent here. So this is `ContactForces.rolling` and `PersistentContact` for one face, written
out in scalars, and a test holds the two together. Anything else, such as a skid or the last of the speed, ends the run.
"""

from math import copysign, hypot, sqrt

from ..core.arcs import Arc, first_downward_root
from ..core.model import Roll, Stride
from ..core.tolerances import ALIKE, FLAT, GRIP_RESERVE, OPPOSED_TURN, SMOOTH_SLACK, TINY
from ..core.vectors import Vec, as_vec, dot
from ..modes.state import State
from ..queries.sphere import Sphere
from ..response.air import drag_rate
from ..response.hops import hop_height
from ..response.materials import friction_on
from ..response.rolling_resistance import kept_after_jolt, resisting_torque
from .persistent_contact import PersistentContact, has_left
from .smooth_regions import EDGES, OFFSET, ROUGHNESS, WIDTH, SmoothRegion, SmoothRegions

# In seconds: a ball that could stop this soon is nearly at rest, or turning back.
_STOPPING = 0.02
# Facets crossed in no time, round a vertex. With more, the ball is going round in circles there.
_MOST_SKIPS = 8
# One run's worth of facets, so that progress is shown and Esc is heard.
_MOST_FACETS = 2000
# A ball crosses a triangle along about this share of its least width.
_USUAL_CHORD = 0.7

# This makes a named tuple in half the time of its own constructor.
_make = tuple.__new__


class FacetRun:
    """One run of a ball. The mass is 1, and `pivot` is its spin about the normal, times the radius."""

    __slots__ = (
        "_ball", "_crease", "_facet", "_friction", "_height", "_hop", "_in_series", "_mass", "_normal", "_pivot",
        "_point", "_position", "_radius", "_run", "_shortfall", "_signed", "_since", "_tension", "_torque",
        "_velocity", "arcs", "settled", "strides", "time", "took_off",
    )  # fmt: skip

    def __init__(self, ball: Roll, sphere: Sphere, hop: float, state: State, point: PersistentContact) -> None:
        self._ball, self._radius, self._hop, self._point = ball, sphere.radius, hop, point
        material = sphere.world.material_of(point.contact.acting)
        self._friction = friction_on(ball, material)
        self._mass, self._torque = 1.0 + ball.inertia, resisting_torque(ball) * material.rolling_resistance
        self._position, self._velocity, self.time = state.position, state.velocity, state.time
        self._normal, self._pivot = point.contact.normal, dot(state.spin, point.contact.normal)
        # These are `PersistentContact`'s. They go back into `point` wherever the ball is under no tension.
        self._crease, self._facet, self._run = point.crease, point.facet, point.run
        self._signed, self._in_series, self._shortfall = point.signed, point.in_series, point.shortfall
        self._tension, self._height, self._since = 0.0, 0.0, 0
        self.arcs: list[Arc] = []
        self.strides: list[Stride] = []
        #: The number of arcs up to the last one that was under no tension.
        self.settled = 0
        #: The index of the arc that should have been a flight, if the ball has proved to take off.
        self.took_off: int | None = None

    def roll(self, regions: SmoothRegions, region: SmoothRegion, row: int, end: float) -> None:
        """Fills `arcs` and `strides`, from the facet in this row of the region, until the time `end` at the latest."""
        facet, smooth_angle = region.rows[row].tolist(), self._ball.smooth_angle * SMOOTH_SLACK
        side, skips, came_from = copysign(1.0, dot(self._normal, as_vec(facet))), 0, -1
        for _ in range(_MOST_FACETS):
            if (crossed := self._cross_facet(facet, end)) is None:
                return
            duration, onward = crossed
            skips = 0 if duration > 0.0 else skips + 1
            if onward < 0:
                continue
            width, facet = facet[WIDTH], region.rows[onward].tolist()
            turns_back, came_from, row = onward == came_from, row, onward
            if facet[ROUGHNESS] < 0.0:
                if (found := regions.find(int(region.indices[row]))) is None:
                    return
                (region, row), came_from = found, -1
                facet = region.rows[row].tolist()
            if skips > _MOST_SKIPS or not self._cross_crease(facet, side, width, smooth_angle, duration * turns_back):
                return

    def _cross_facet(self, facet: list[float], end: float) -> tuple[float, int] | None:
        """Rolls one arc. Returns its duration and the next facet's row, or -1 for this one. None ends the run."""
        ball, mass, torque = self._ball, self._mass, self._torque
        gx, gy, gz = ball.gravity
        nx, ny, nz = self._normal
        vx, vy, vz = velocity = self._velocity
        tension, width = self._tension, facet[WIDTH]
        load, speed = -(gx * nx + gy * ny + gz * nz), hypot(vx, vy, vz)
        if load <= 0.0 or not speed:
            return None
        sx, sy, sz = (gx + load * nx) / mass, (gy + load * ny) / mass, (gz + load * nz) / mass
        slope, air = hypot(sx, sy, sz), drag_rate(ball, speed) if ball.drag else 0.0
        longest = OPPOSED_TURN * speed / (slope + (torque * load + air * speed) / mass + TINY)
        if longest < OPPOSED_TURN * _STOPPING:
            return None
        # Resistance and drag oppose the velocity at about the middle of the facet.
        guess = _USUAL_CHORD * width / speed
        guess = longest if longest < guess else guess
        borne = load - tension / guess if tension < load * guess else 0.0
        mx, my, mz = vx + 0.5 * guess * sx, vy + 0.5 * guess * sy, vz + 0.5 * guess * sz
        middle = hypot(mx, my, mz)
        air = drag_rate(ball, middle) if air else 0.0
        braking = (torque * borne / middle + air) / mass
        acceleration = ax, ay, az = sx - braking * mx, sy - braking * my, sz - braking * mz
        left = end - self.time
        duration, onward = _exit(facet, self._position, velocity, acceleration, left if left < longest else longest)
        if duration > 0.0:
            self._advance(acceleration, duration, torque * borne / ball.inertia, facet[ROUGHNESS])
            self._run += speed * duration
            # The friction that rolling takes is worked out only where it could be more than there is.
            demand = 0.0
            if self._shortfall or tension or ball.inertia * slope + torque * borne > self._friction * load:
                demand = hypot(ax - mass * sx + air * mx, ay - mass * sy + air * my, az - mass * sz + air * mz)
            if not self._bear(load, demand, duration, speed):
                return None
        if onward < 0 and duration != longest:
            self.time = end
            return None
        return duration, onward

    def _advance(self, acceleration: Vec, duration: float, fading: float, roughness: float) -> None:
        """Records an arc, and moves to its end. Resistance slows the spin in place at the rate `fading`."""
        x, y, z = position = self._position
        vx, vy, vz = velocity = self._velocity
        nx, ny, nz = normal = self._normal
        ax, ay, az = acceleration
        pivot, radius = self._pivot, self._radius
        most = abs(pivot) / duration
        fading = most if most < fading else fading
        fading = -fading if pivot > 0.0 else fading
        spin = (
            (ny * vz - nz * vy + pivot * nx) / radius,
            (nz * vx - nx * vz + pivot * ny) / radius,
            (nx * vy - ny * vx + pivot * nz) / radius,
        )
        spin_rate = (
            (ny * az - nz * ay + fading * nx) / radius,
            (nz * ax - nx * az + fading * ny) / radius,
            (nx * ay - ny * ax + fading * nz) / radius,
        )
        self.arcs.append(_make(Arc, (position, velocity, acceleration, duration, self.time)))
        self.strides.append(_make(Stride, (spin, spin_rate, (normal,), roughness)))
        half = 0.5 * duration
        self._position = (
            x + (vx + ax * half) * duration,
            y + (vy + ay * half) * duration,
            z + (vz + az * half) * duration,
        )
        self._velocity = vx + ax * duration, vy + ay * duration, vz + az * duration
        self.time += duration
        self._pivot = pivot + fading * duration

    def _bear(self, load: float, demand: float, duration: float, speed: float) -> bool:
        """Pays tension and friction from an arc's load. Returns False if the ball has taken off, or skids."""
        tension, before, impulse = self._tension, self._shortfall, load * duration
        if tension:
            rise = 0.5 * tension * tension / load if tension < impulse else (tension - 0.5 * impulse) * duration
            self._height = height = self._height + rise
            if height > self._hop and has_left(height, self._crease * self._facet, self._in_series, self._radius):
                self.took_off = self._since
                return False
            self._tension = 0.0 if tension < impulse else tension - impulse
            impulse = impulse - tension if tension < impulse else 0.0
        if demand or before:
            self._shortfall = max(before + demand * duration - self._friction * impulse, 0.0)
            if self._shortfall > GRIP_RESERVE * self._friction * speed * self._crease:
                return False
        if not tension:
            point, self.settled = self._point, len(self.arcs)
            point.shortfall, point.crease, point.facet = 0.5 * (before + self._shortfall), self._crease, self._facet
            point.signed, point.in_series = self._signed, self._in_series
        return True

    def _cross_crease(self, facet: list[float], side: float, width: float, smooth_angle: float, rocked: float) -> bool:
        """Takes the ball from a facet of this width on to the next. Returns False if that is for the general step.

        `rocked` is how long it was on that facet, if it is going back to the one before.
        """
        (nx, ny, nz), (vx, vy, vz), tension = self._normal, self._velocity, self._tension
        onto = ux, uy, uz = side * facet[0], side * facet[1], side * facet[2]
        axis = ex, ey, ez = ny * uz - nz * uy, nz * ux - nx * uz, nx * uy - ny * ux
        angle, jolt = hypot(ex, ey, ez), -(vx * ux + vy * uy + vz * uz)
        # Rocking in a crease too slightly to see is rolling on both of its facets.
        if angle > smooth_angle or (jolt > 0.0 < rocked and hop_height(jolt, rocked) < self._hop):
            return False
        if not tension:
            self._since, self._height = len(self.arcs), 0.0
        run = self._run if self._run > width else width
        if angle > FLAT:
            if not tension or angle > self._crease:
                self._crease = angle
            if not tension or run < self._facet:
                self._facet = run
            self._in_series = jolt * self._signed < 0.0 and angle <= ALIKE * abs(self._signed)
            self._run, self._signed = 0.0, -angle if jolt > 0.0 else angle
        elif jolt < 0.0 and not tension:
            self._crease, self._facet = angle, run
        impulse = jolt - tension if tension < jolt else 0.0
        self._tension = 0.0 if impulse else tension - jolt
        if self._shortfall:
            self._shortfall = max(self._shortfall - self._friction * impulse, 0.0)
        self._turn(onto, side * facet[OFFSET], axis, angle, jolt, impulse)
        return True

    def _turn(self, onto: Vec, offset: float, axis: Vec, angle: float, jolt: float, impulse: float) -> None:
        """Puts the ball on the next facet's plane, and turns its motion with the normal.

        This is `transport_spin` to the second order of these small angles. The energy is kept, but for the work of
        the move on to the plane and the resistance to the `impulse` of load.
        """
        (x, y, z), (vx, vy, vz), (nx, ny, nz) = self._position, self._velocity, self._normal
        (ux, uy, uz), (ex, ey, ez), (gx, gy, gz) = onto, axis, self._ball.gravity
        pivot, mass = self._pivot, self._mass
        inertia, squared = mass - 1.0, vx * vx + vy * vy + vz * vz
        rise, share = self._radius + offset - (x * ux + y * uy + z * uz), inertia / mass
        twice_energy = mass * squared + inertia * pivot * pivot + 2.0 * (gx * nx + gy * ny + gz * nz) * rise
        swing, sideways = jolt / (1.0 + nx * ux + ny * uy + nz * uz), vx * ex + vy * ey + vz * ez
        aside = share * (pivot - 0.5 * sideways)
        pivot -= sideways + 0.5 * share * angle * angle * pivot
        vx += swing * (nx + ux) + aside * ex
        vy += swing * (ny + uy) + aside * ey
        vz += swing * (nz + uz) + aside * ez
        turned = mass * (vx * vx + vy * vy + vz * vz) + inertia * pivot * pivot
        kept = sqrt(twice_energy / turned) if twice_energy > 0.0 else 0.0
        if impulse:
            kept *= kept_after_jolt(self._torque, impulse, sqrt(squared), 0.5 * turned)
        self._position, self._normal = (x + rise * ux, y + rise * uy, z + rise * uz), onto
        self._velocity, self._pivot = (kept * vx, kept * vy, kept * vz), kept * pivot


def _exit(facet: list[float], position: Vec, velocity: Vec, acceleration: Vec, longest: float) -> tuple[float, int]:
    """Returns when the centre leaves a facet, and the row of the one beyond. If not by `longest`, that and -1."""
    (x, y, z), (vx, vy, vz), (ax, ay, az) = position, velocity, acceleration
    onward = -1.0
    for edge in EDGES:
        px, py, pz, offset, beyond = facet[edge]
        rate, pull = px * vx + py * vy + pz * vz, px * ax + py * ay + pz * az
        # The fastest that it can close on this edge in the time left. Most edges need no root.
        closing = rate + 0.5 * pull * longest if pull < 0.0 else rate
        if closing < 0.0 and (room := px * x + py * y + pz * z - offset) + closing * longest < 0.0:
            time = first_downward_root(room if room > 0.0 else 0.0, rate, pull)
            if time < longest:
                longest, onward = time, beyond
    return longest, int(onward)
