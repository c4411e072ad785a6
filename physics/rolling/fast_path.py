"""Plain rolling across an open sheet, facet after facet, without a sweep for each.

Most of a long roll is spent here, so this is `ContactForces.rolling` and `PersistentContact` for one face, written
out in scalars. Anything else, such as a skid or the last of the speed, goes back to the general step.
"""

import math
from typing import NamedTuple

from ..core.arcs import Arc
from ..core.model import Roll, Stride
from ..core.tolerances import ALIKE, FLAT, GRIP_RESERVE, LONE_HOP, OPPOSED_TURN, SMOOTH_SLACK, TINY
from ..core.triangle import FACE
from ..core.vectors import ONES, add_scaled, dot, scale
from ..modes.state import State
from ..queries.sphere import Sphere
from .persistent_contact import PersistentContact
from .smooth_regions import SmoothRegion, SmoothRegions

# In seconds: a ball that could stop this soon is nearly at rest, or turning back.
_STOPPING = 0.02
# Facets crossed in no time, round a vertex.
_MOST_SKIPS = 8
# One run's worth, so that progress is shown and Esc is heard.
_MOST_FACETS = 2000
# A ball crosses a triangle along about this share of its least width.
_USUAL_CHORD = 0.7
# The cosine between two normals of one facet, which differ only by rounding.
_SAME_FACET = 1.0 - FLAT**4


class _Run(NamedTuple):
    arcs: list[Arc]
    strides: list[Stride]
    settled: int  # the count of arcs up to the last that was not lifted
    took_off: int | None  # the arc that should have been a flight
    time: float  # at which it stopped


class FastRoller:
    def __init__(self, sphere: Sphere, ball: Roll, hop: float) -> None:
        self._sphere, self._ball, self._hop = sphere, ball, hop
        self._regions = SmoothRegions(sphere.world, sphere.radius)
        self._resume = 0.0

    def run(
        self, state: State, points: list[PersistentContact], until: float, end: float
    ) -> tuple[list[Arc], list[Stride]]:
        """Moves `state` and `points` to the end of the arcs, where the general step can go on if time is left."""
        if len(points) != 1 or state.time < self._resume or self._sphere.free != ONES:
            return [], []
        point = points[0]
        if not point.grips or point.tensile_impulse or point.contact.feature != FACE:
            return [], []
        found = self._regions.find(point.contact.triangle.index)
        if found is None:
            return [], []
        arcs, strides, settled, took_off, self._resume = self._roll(state, point, *found, until)
        if took_off is None and arcs and self._resume >= end:
            self._end_with(state, arcs[-1], strides[-1])
            state.time = end
            return arcs, strides
        if took_off and not self._sphere.overlaps((last := arcs[took_off - 1]).position_at(last.duration)):
            self._end_with(state, last, strides[took_off - 1])
            points.clear()
            state.supports, self._resume = [], state.time
            return arcs[:took_off], strides[:took_off]
        return self._hand_back(state, point, arcs[:settled], strides[:settled])

    def _hand_back(
        self, state: State, point: PersistentContact, arcs: list[Arc], strides: list[Stride]
    ) -> tuple[list[Arc], list[Stride]]:
        """Ends in the middle of a facet, where the ball touches it exactly."""
        sphere = self._sphere
        while arcs:
            arc = arcs[-1] = arcs[-1].cut(0.5 * arcs[-1].duration)
            touches = sphere.touches(arc.position_at(arc.duration))
            nearest = min(touches, key=lambda touch: touch.distance, default=None)
            if nearest and nearest.feature == FACE and dot(nearest.normal, strides[-1].normals[0]) > _SAME_FACET:
                self._end_with(state, arc, strides[-1])
                point.contact, point.anchor, state.supports = nearest, nearest.normal, [nearest]
                break
            arcs.pop()
            strides.pop()
        return arcs, strides

    def _end_with(self, state: State, arc: Arc, stride: Stride) -> None:
        time = arc.duration
        state.position, state.velocity, state.time = arc.position_at(time), arc.velocity_at(time), arc.start + time
        state.spin = scale(add_scaled(stride.spin, stride.spin_rate, time), self._sphere.radius)
        state.arc, state.just_struck, state.rolls_on = arc, False, stride.normals[0]

    def _roll(self, state: State, point: PersistentContact, region: SmoothRegion, row: int, end: float) -> _Run:
        ball, radius, hop = self._ball, self._sphere.radius, self._hop
        sqrt, hypot, make = math.sqrt, math.hypot, tuple.__new__
        inertia, drag, (gx, gy, gz), smooth = ball.inertia, ball.drag, ball.gravity, ball.smooth_angle * SMOOTH_SLACK
        friction = ball.friction * self._sphere.world.material_of(point.contact.acting).friction
        mass = 1.0 + inertia
        torque, share = mass * ball.rolling_resistance, inertia / mass
        (x, y, z), (vx, vy, vz), time = state.position, state.velocity, state.time
        nx, ny, nz = point.contact.normal
        pivot, rows = dot(state.spin, point.contact.normal), region.rows
        facet = rows[row].tolist()
        side = math.copysign(1.0, nx * facet[0] + ny * facet[1] + nz * facet[2])
        crease, length, run = point.crease, point.facet, point.run
        signed, in_series = point.signed, point.in_series
        lift, height, shortfall = 0.0, 0.0, point.shortfall
        arcs: list[Arc] = []
        strides: list[Stride] = []
        since, settled, skips, came_from = None, 0, 0, -1
        for _ in range(_MOST_FACETS):
            load, speed, width = -(gx * nx + gy * ny + gz * nz), hypot(vx, vy, vz), facet[19]
            if load <= 0.0 or not speed:
                break
            sx, sy, sz = (gx + load * nx) / mass, (gy + load * ny) / mass, (gz + load * nz) / mass
            slope = hypot(sx, sy, sz)
            longest = OPPOSED_TURN * speed / (slope + (torque * load + drag * speed * speed) / mass + TINY)
            if longest < OPPOSED_TURN * _STOPPING:
                break

            # Resistance opposes the velocity at about the middle of the facet.
            guess = _USUAL_CHORD * width / speed
            guess = longest if longest < guess else guess
            borne = max(load - lift / guess, 0.0) if lift else load
            mx, my, mz = vx + 0.5 * guess * sx, vy + 0.5 * guess * sy, vz + 0.5 * guess * sz
            middle = hypot(mx, my, mz)
            braking = (torque * borne / middle + drag * middle) / mass
            ax, ay, az = sx - braking * mx, sy - braking * my, sz - braking * mz

            step, onward = end - time if end - time < longest else longest, -1
            for px, py, pz, offset, beyond in (facet[4:9], facet[9:14], facet[14:19]):
                rate, pull = px * vx + py * vy + pz * vz, px * ax + py * ay + pz * az
                if rate < 0.0 or pull < 0.0:
                    room = px * x + py * y + pz * z - offset
                    room = room if room > 0.0 else 0.0
                    root = rate * rate - 2.0 * pull * room
                    if root >= 0.0:
                        exit_time = 2.0 * room / (sqrt(root) - rate) if rate < 0.0 else (rate + sqrt(root)) / -pull
                        if exit_time < step:
                            step, onward = exit_time, beyond

            skips = 0 if step > 0.0 else skips + 1
            if step > 0.0:
                fading, left = torque * borne / inertia, abs(pivot) / step
                fading = left if left < fading else fading
                fading = -fading if pivot > 0.0 else fading
                arcs.append(make(Arc, ((x, y, z), (vx, vy, vz), (ax, ay, az), step, time)))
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
                strides.append(make(Stride, (spin, spin_rate, ((nx, ny, nz),), facet[20])))
                half, impulse = 0.5 * step, load * step
                x, y, z = x + (vx + ax * half) * step, y + (vy + ay * half) * step, z + (vz + az * half) * step
                vx, vy, vz = vx + ax * step, vy + ay * step, vz + az * step
                time, pivot, run = time + step, pivot + fading * step, run + speed * step
                owed, short = lift, shortfall
                if lift:
                    height += 0.5 * lift * lift / load if lift < impulse else (lift - 0.5 * impulse) * step
                    if height > hop and (height > crease * length or (height > LONE_HOP * radius and not in_series)):
                        return _Run(arcs, strides, settled, since, time)
                    lift, impulse = (0.0, impulse - lift) if lift < impulse else (lift - impulse, 0.0)
                if shortfall or (inertia * slope + torque * borne) * step > friction * impulse:
                    demand = hypot(
                        ax - mass * sx + drag * middle * mx,
                        ay - mass * sy + drag * middle * my,
                        az - mass * sz + drag * middle * mz,
                    )
                    shortfall = max(shortfall + demand * step - friction * impulse, 0.0)
                    if shortfall > GRIP_RESERVE * friction * speed * crease:
                        break
                if not owed:
                    settled, point.shortfall = len(arcs), 0.5 * (short + shortfall)
                    point.crease, point.facet, point.signed, point.in_series = crease, length, signed, in_series
            if onward < 0:
                if step != longest:
                    return _Run(arcs, strides, settled, None, end)
                continue

            onward = int(onward)
            facet = rows[onward].tolist()
            turns_back, came_from, row = onward == came_from, row, onward
            if facet[20] < 0.0:
                if (found := self._regions.find(int(region.indices[row]))) is None:
                    break
                (region, row), came_from = found, -1
                rows = region.rows
                facet = rows[row].tolist()
            ux, uy, uz = side * facet[0], side * facet[1], side * facet[2]
            ex, ey, ez = ny * uz - nz * uy, nz * ux - nx * uz, nx * uy - ny * ux
            angle, jolt = hypot(ex, ey, ez), -(vx * ux + vy * uy + vz * uz)
            # Rocking in a crease too slightly to see is rolling on both of its facets.
            if skips > _MOST_SKIPS or angle > smooth or (turns_back and 0.0 < jolt * step < 4.0 * hop):
                break

            if not lift:
                since, height = len(arcs), 0.0
            if angle > FLAT:
                run = run if run > width else width
                crease, length = (max(crease, angle), min(length, run)) if lift else (angle, run)
                in_series = jolt * signed < 0.0 and angle <= ALIKE * abs(signed)
                run, signed = 0.0, -angle if jolt > 0.0 else angle
            elif jolt < 0.0 and not lift:
                crease, length = angle, max(run, width)
            lift, impulse = (0.0, jolt - lift) if lift < jolt else (lift - jolt, 0.0)
            if shortfall:
                shortfall = max(shortfall - friction * impulse, 0.0)

            # As `friction.carried` does, to the second order of these small angles.
            rise = radius + side * facet[3] - (x * ux + y * uy + z * uz)
            x, y, z = x + rise * ux, y + rise * uy, z + rise * uz
            before = mass * (vx * vx + vy * vy + vz * vz) + inertia * pivot * pivot
            swing, along = jolt / (1.0 + nx * ux + ny * uy + nz * uz), vx * ex + vy * ey + vz * ez
            aside = share * (pivot - 0.5 * along)
            pivot -= along + 0.5 * share * angle * angle * pivot
            vx, vy, vz = (
                vx + swing * (nx + ux) + aside * ex,
                vy + swing * (ny + uy) + aside * ey,
                vz + swing * (nz + uz) + aside * ez,
            )
            after = mass * (vx * vx + vy * vy + vz * vz) + inertia * pivot * pivot
            energy, braked = before - 2.0 * load * rise, 1.0 - torque * impulse * speed / after
            kept = sqrt(energy / after) * braked if energy > 0.0 and braked > 0.0 else 0.0
            vx, vy, vz, pivot, nx, ny, nz = kept * vx, kept * vy, kept * vz, kept * pivot, ux, uy, uz
        return _Run(arcs, strides, settled, None, time)
