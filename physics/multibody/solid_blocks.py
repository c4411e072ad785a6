"""Holds back a Slide body that presses on something in an engine of solids which cannot give way.

There it is only a pusher, which nothing slows. So it gets a still copy of what blocks it, until that moves.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ..core.arcs import Arc
from ..core.arrays import Floats
from ..core.tolerances import PROMISED_DEPTH
from ..core.vectors import ZERO, as_vec
from ..geometry.extrusion import extruded
from ..geometry.surface import Surface
from ..islands.island import Island
from ..kinematic.collider import KinematicCollider
from ..kinematic.moving_ball import MovingBall
from ..kinematic.rigid_mesh import RigidMesh
from ..kinematic.sampled_motion import Piece, Placement
from ..solid_contacts.members import Members
from ..solids.engine import SolidEngine
from ..solids.overlaps import jammed
from ..stepped.traveller import Traveller
from .timetable import Timetable


class _Block(NamedTuple):
    """A still copy of a body, and the pose in which it was made."""

    copy: KinematicCollider
    position: Floats
    turn: Floats


class Blocks:
    """All the copies that Slide bodies have."""

    def __init__(self, timetable: Timetable, go_on: Callable[[Island], None]) -> None:
        self._timetable, self._go_on = timetable, go_on
        # For each engine: by the Slide body and by the one that blocks it.
        self._blocks: dict[SolidEngine, dict[tuple[Traveller, Traveller], _Block]] = {}

    def add(self, engine: SolidEngine) -> bool:
        """Holds back the Slide bodies that have jammed an engine's step. Returns whether there are any new."""
        if not (engine.step and engine.is_jammed):
            return False
        members, contacts, known = engine.members, engine.step.touches.contacts, self._blocks.setdefault(engine, {})
        pairs = engine.finder.pushers.pressing(contacts, jammed(members, contacts), self._timetable.time)
        fresh = [pair for pair in pairs if pair not in known]
        for pusher, body in fresh:
            pose = members.position[:, body.number].copy(), members.turn[body.number].copy()
            known[pusher, body] = _Block(_still_copy(body, pusher, *pose), *pose)
            pusher.contacts.movers.append(known[pusher, body].copy)
        self._restart([pusher for pusher, _ in fresh])
        return bool(fresh)

    def drop_stale(self, engine: SolidEngine) -> None:
        """Takes away the copies of an engine's bodies that have moved or left."""
        known = self._blocks.get(engine, {})
        stale = [pair for pair, block in known.items() if _is_stale(engine.members, *pair, block)]
        for pusher, body in stale:
            pusher.contacts.movers.remove(known.pop((pusher, body)).copy)
        self._restart([pusher for pusher, _ in stale])

    def merge(self, engine: SolidEngine, absorbed: SolidEngine) -> None:
        self._blocks.setdefault(engine, {}).update(self._blocks.pop(absorbed, {}))

    def _restart(self, pushers: list[Traveller]) -> None:
        time = self._timetable.time
        if going := [each for each in dict.fromkeys(pushers) if time < each.end and not each.is_fixed(time)]:
            self._go_on(self._timetable.gather(going))


def _is_stale(members: Members, pusher: Traveller, body: Traveller, block: _Block) -> bool:
    number = body.number
    way = np.linalg.norm(members.position[:, number] - block.position)
    way += np.linalg.norm(members.turn[number] - block.turn) * members.turning_reach[number]
    return bool(not members.is_member[number] or way > PROMISED_DEPTH * min(body.radius, pusher.radius))


def _still_copy(body: Traveller, pusher: Traveller, position: Floats, turn: Floats) -> KinematicCollider:
    if not body.solid:
        rest = Arc(as_vec(position.tolist()), ZERO, ZERO, pusher.end - pusher.start, pusher.start)
        return MovingBall(body.name, [rest], body.radius, ZERO).met_by(pusher.segment)
    shape = body.solid.shape
    surfaces = extruded([Surface(body.name, shape.points @ turn.T + position, shape.triangles)], pusher.segment)
    placement = Placement(np.eye(3, 4), surfaces[0].points)
    return RigidMesh(surfaces, [Piece.held(pusher.start, pusher.end, placement)], placement, 1.0)
