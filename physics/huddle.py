"""Bodies in lasting contact with each other or with something that moves. Events would never end, so they are stepped."""

import math
from collections.abc import Sequence
from heapq import nlargest

from mathutils.kdtree import KDTree

from .arcs import Arc
from .clash import clash
from .links import Link, look_around, measure_pairs, measure_surfaces
from .model import Impact, Material, Outcome, Slide
from .pressing import press, round_crease
from .separation import separate
from .simulator import MOST_STEPS
from .steering import steer
from .tolerances import CLOSED, DEEPEST_START, GLANCE, MOST_OVERLAP, NEAR, PAIR_STRIDE, STEP_BEND, STRIDE
from .traveller import Traveller
from .vectors import ZERO, Vec, add_scaled, as_vec, length, scale, sub, total

# In radii: pairs this close are kept on a list, and stay in one huddle within the second.
_LISTED, _TOGETHER = 0.6, 0.3
# Up to this many bodies, a step ends at the next impact among them. In a heap, an impact waits for the step's end.
_FEW = 8
# As a share of the longest step: the shortest cut for an impact, and the shortest step in a squeeze.
_BRIEFEST_CUT, _BRIEFEST = 1e-3, 1e-6
# In seconds: a body that something has jumped into is pushed out this quickly.
_JOLT = 5e-4
_MOST_LOOKS = 6
# Bodies must be calm for this many longest steps before they sleep. Those that were woken need only show that they stay.
_CALM_STEPS, _FEWEST_STEPS = 30, 3


class Huddle:
    def __init__(self, members: Sequence[Traveller], time: float) -> None:
        """The members stand at this time, and have looked around."""
        self.members = sorted(members, key=lambda body: body.number)
        self.time, self.is_asleep = time, False
        self.pairs: list[Link] = []
        self._least_radius = min(body.radius for body in members)
        self._longest = min(body.longest_step for body in members)
        self._drift, self._steps = 0.0, 0
        self._list_pairs()

    def _places(self) -> dict[Traveller, Vec]:
        return {body: body.position for body in self.members}

    def _list_pairs(self) -> None:
        members, self.pairs, self._drift = self.members, [], 0.0
        if len(members) == 1:
            members[0].pairs = {}
            return
        tree, origin, spare = KDTree(len(members)), members[0].position, _LISTED * self._least_radius
        for row, body in enumerate(members):
            tree.insert(sub(body.position, origin), row)
        tree.balance()
        widest = max(body.radius for body in members)
        for row, body in enumerate(members):
            found = tree.find_range(sub(body.position, origin), body.radius + widest + spare)
            others = (members[i] for i in sorted(i for _, i, gap in found if i > row and gap - members[i].radius <= body.radius + spare))  # fmt: skip
            known, body.pairs = body.pairs, {}
            for other in others:
                if body.layers & other.layers:
                    body.pairs[other.number] = known.get(other.number) or Link(body, other, Material())
            self.pairs += body.pairs.values()
        measure_pairs(self.pairs, self._places())

    def links(self) -> list[Link]:
        """Surfaces come last, so that each round of a solve leaves them satisfied."""
        near = [link for link in self.pairs if link.gap <= NEAR * link.radius]
        return near + [link for body in self.members for link in body.surfaces]

    def strike(self) -> bool:
        """Answers the impacts at this instant, and stops the bodies that end here. False if nothing happened."""
        closed = [link for link in self.links() if link.is_closed]
        arriving = {body: body.motion[:] for body in self.members}
        caught = {link.body: link for link in closed if link.material.stops and _is_caught(link)}
        hardest: dict[Traveller, tuple[float, Link]] = {}
        for link, speed in clash(closed).items():
            for body in (link.body, link.other) if link.other else (link.body,):
                if body not in hardest or speed > hardest[body][0]:
                    hardest[body] = speed, link
        for body, (speed, link) in hardest.items():
            body.calm_since = self.time
            normal = link.normal if body is link.body else scale(link.normal, -1.0)
            impact = Impact(self.time, link.point(), normal, speed, link.name_for(body))
            ending = body.note_impact(impact, math.hypot(*arriving[body][:3]) + math.hypot(*arriving[body][3:]))
            if ending and body not in caught:
                body.stop(ending, self.time)
        for body, link in caught.items():
            body.stick_to(link.contact, self.time)
        return bool(hardest or caught)

    def regroup(self) -> tuple[list["Huddle"], list[Traveller]]:
        """The huddles that go on, and the bodies that go on alone or have ended."""
        time = self.time
        able = {body: [body] for body in self.members if not body.is_fixed(time) and time < body.end}
        bound = {body for body in able if any(link.mover and link.bears for link in body.surfaces)}
        pairs = [(p.body, p.other, p) for p in self.pairs if p.other in able and p.body in able and p.other]
        bound.update(body for a, b, link in pairs if link.bears for body in (a, b))
        hasty = {b for b in able if b not in bound and length(b.velocity) * self._longest > STRIDE * b.radius}
        for a, b, link in pairs:
            if link.gap <= _TOGETHER * link.radius and able[a] is not able[b] and a not in hasty and b not in hasty:
                small, large = sorted((able[a], able[b]), key=len)
                large += small
                able.update(dict.fromkeys(small, large))
        groups = [
            group for group in {id(group): group for group in able.values()}.values() if bound.intersection(group)
        ]
        if len(groups) == 1 and len(groups[0]) == len(self.members):
            return [self], []
        kept = {body for group in groups for body in group}
        return [Huddle(group, time) for group in groups], [body for body in self.members if body not in kept]

    def sleep(self) -> float | None:
        """Puts it to sleep if it is calm. Returns when it must wake, at the latest."""
        time = self.time
        calm = _CALM_STEPS * self._longest
        if self._steps < _FEWEST_STEPS or any(time - body.calm_since < calm for body in self.members):
            return None
        movers = {link.mover for body in self.members for link in body.surfaces if link.mover}
        until = min([body.end for body in self.members] + [mover.still_until(time) for mover in movers])
        if until <= time:
            return None
        self.is_asleep = True
        for body in self.members:
            body.stop(Outcome.AT_REST, time)
        return until

    def step(self) -> bool:
        """Moves on by one step. False if instead some body has ended, and the huddle must regroup."""
        members, start = self.members, self.time
        for body in members:
            if isinstance(body.mode, Slide):
                steer(body, body.mode, [k for k in self.links() if k.is_closed and body in (k.body, k.other)])
            body.earlier_motion = body.motion[:]
            if len(body.trajectory.arcs) >= MOST_STEPS:
                body.stop(Outcome.TOO_MANY_STEPS, start)
                return False
        end, parting = self._step_end()
        if self._drift + parting * (end - start) > (_LISTED - 2.0 * NEAR) * self._least_radius:
            self._list_pairs()
        surfaces = {body: (body.surfaces, body.looked_from) for body in members}
        while True:
            places, end = self._pressed(start, end)
            trapped, deepest = self._separated(places, end)
            squeezed = deepest is not None and any(link.mover for body in members for link in body.surfaces)
            if not trapped and not squeezed:
                break
            ending = {body: body.surfaces for body in members}
            for body in members:
                body.motion[:], (body.surfaces, body.looked_from) = body.earlier_motion, surfaces[body]
            if end - start <= _BRIEFEST * self._longest or (squeezed and end - start <= _BRIEFEST_CUT * self._longest):
                self._crush(trapped, deepest, ending)
                return False
            end = start + 0.25 * (end - start)
        if deepest is not None and deepest.other is not None and deepest.gap < -2.0 * MOST_OVERLAP * deepest.radius:
            deepest.body.trajectory.breach = deepest.body.trajectory.breach or (end, deepest.other.name)
        moves = [sub(places[body], body.position) for body in members]
        self._drift += _spread(moves)
        for body in members:
            body.step_to(places[body], start, end)
        self.time, self._steps = end, self._steps + 1
        return True

    def _step_end(self) -> tuple[float, float]:
        """When the next step must end, and a bound on how fast any two members part."""
        time, members = self.time, self.members
        parting = _spread([body.velocity for body in members])
        duration = min(self._longest, PAIR_STRIDE * self._least_radius / parting) if parting else self._longest
        for body in members:
            speed, radius = math.hypot(*body.motion[:3]), body.radius
            if speed * duration > STRIDE * radius:
                room = body.world.clearance(body.position, radius + speed * duration) - (1.0 + NEAR) * radius
                duration = min(duration, max(room, STRIDE * radius) / speed)
            for link in body.surfaces:
                if link.mover and link.gap < -3.0 * DEEPEST_START * radius:
                    body.trajectory.breach, duration = (
                        body.trajectory.breach or (time, link.mover.name),
                        min(duration, _JOLT),
                    )
        end = min(time + duration, *(body.end for body in members))
        for body in members:
            for mover in body.movers:
                arc = Arc(body.position, body.velocity, ZERO, end - time, time)
                calm = mover.calm_until(arc, body.radius, STRIDE * body.radius, STEP_BEND * body.radius)
                end = end if calm is None else min(end, calm)
        return max(end, math.nextafter(time, math.inf)), parting

    def _foresee(self, start: float, end: float) -> list[Link]:
        """Measures the links where the bodies would be at `end`. Returns those that they would have struck."""
        places = {body: add_scaled(body.position, body.velocity, end - start) for body in self.members}
        for body, place in places.items():
            look_around(body, place, end, arriving=True)
        measure_pairs(self.pairs, places)
        return [link for link in self.links() if not link.bears and link.strikes()]

    def _pressed(self, start: float, end: float) -> tuple[dict[Traveller, Vec], float]:
        """Finds the velocities at the step's end. Returns where they take the bodies, and when that end is."""
        members = self.members
        before = {body: (body.surfaces, body.looked_from) for body in members}
        incoming = self._foresee(start, end)
        if len(members) <= _FEW:
            early = max(
                (-link.gap / link.closing() for link in incoming if link.gap < -CLOSED * link.radius), default=0
            )
            if early and (cut := max(end - early, start + _BRIEFEST_CUT * self._longest)) < end:
                for body in members:
                    body.surfaces, body.looked_from = before[body]
                incoming, end = self._foresee(start, cut), cut
        for body in members:
            if body.surfaces is not before[body][0]:
                round_crease(body, before[body][0])
        waiting, half = set(incoming), 0.5 * (end - start)
        press(members, [link for link in self.links() if link not in waiting], end - start)
        places = {}
        for body in members:
            (x, y, z), a, b = body.position, body.earlier_motion, body.motion
            places[body] = x + (a[0] + b[0]) * half, y + (a[1] + b[1]) * half, z + (a[2] + b[2]) * half
        return places, end

    def _separated(self, places: dict[Traveller, Vec], end: float) -> tuple[list[Traveller], Link | None]:
        """A body that is moved far from where it looked around must look again."""
        seen = {body: add_scaled(body.position, as_vec(body.earlier_motion), end - self.time) for body in places}
        for _ in range(_MOST_LOOKS):
            trapped, deepest = separate(places, self.pairs)
            strayed = [
                body for body, place in places.items() if math.dist(place, seen[body]) > 0.5 * NEAR * body.radius
            ]
            if trapped or not strayed:
                break
            for body in strayed:
                seen[body] = places[body]
                look_around(body, places[body], end, arriving=True)
            measure_pairs(self.pairs, places)
        else:
            trapped = strayed
        measure_pairs(self.pairs, places)
        for body, place in places.items():
            measure_surfaces(body, place)
        return trapped, deepest

    def _crush(self, trapped: list[Traveller], deepest: Link | None, surfaces: dict[Traveller, list[Link]]) -> None:
        if not trapped and deepest is not None and deepest.other is not None:
            trapped = [min(deepest.body, deepest.other, key=lambda body: body.body.mass)]
        for body in trapped:
            links = [link for link in surfaces[body] if link.is_closed]
            links += [link for link in self.pairs if link.is_closed and body in (link.body, link.other)]
            links.sort(key=lambda link: link.mover is None)
            body.trajectory.crushed_by = list(dict.fromkeys(link.name_for(body) for link in links))
            body.stop(Outcome.CRUSHED, self.time)


def _is_caught(link: Link) -> bool:
    return link.force > 0.0 or link.closing() > GLANCE * math.dist(link.body.motion[:3], link.motion[:3])


def _spread(vectors: list[Vec]) -> float:
    """A bound on the distance between any two."""
    if len(vectors) == 1:
        return 0.0
    mean = scale(total(vectors), 1.0 / len(vectors))
    return sum(nlargest(2, [math.dist(vector, mean) for vector in vectors]))
