"""Reads a camera's subject: the path of the point to be seen, and the objects that are part of it."""

import math
from collections.abc import Generator, Sequence
from typing import Any

import numpy as np
from bpy.types import Object
from mathutils import Vector

from ...physics import Piece, Placement
from ...physics.core.arrays import Floats
from ...physics.core.vectors import ZERO
from ...physics.sight.watch import Sight
from ..animation.own_modifiers import MADE_FOR
from ..animation.timeline import Timeline, frame_rate
from ..base.language import say
from ..base.messages import RefusalError
from ..base.visibility import revealed
from ..inputs.geometry import Reading, read_bounds
from ..inputs.motion_sampling import sample
from ..inputs.point_tracks import PointTrack
from ..inputs.shot import Shot, Subject
from ..probe.animation_probe import AnimationProbe, ancestors
from ..probe.dependencies import carriers, influences, key_frames
from ..probe.detail import is_rendered
from ..probe.selection import Selection, has_geometry
from ..properties.settings import settings_of

# In seconds: how often the bounds of a subject that changes are read.
_BOUNDS_INTERVAL = 0.5
# A share of its size. A subject whose middle keeps this near to one place in its own space only moves its limbs.
_SWAY = 0.25
# A count: the bits of its size to which its middle is kept, so that rounding in an earlier bake's keys changes nothing.
_MIDDLE_BITS = 12
# A factor on the two radii: a camera keeps this far from a subject that is a body, so that they do not collide.
_APART = 1.05


def read_subject(
    shot: Shot, shots: Sequence[Shot], selection: Selection, timeline: Timeline, probe: AnimationProbe
) -> Generator[float, None, Subject]:
    """Reads the subject of one of the `shots`, on that camera's clock. It changes the frame."""
    settings, clock = shot.settings, shot.clock
    target, baked = settings.sight_subject, {other.obj: other for other in shots}
    _check(shot, selection)
    carrier = next((baked[obj] for obj in carriers(target) if obj in baked), None)
    sources = influences(target) - {shot.obj}
    track = _SubjectTrack(shot, carrier, key_frames(sources - {carrier.obj} if carrier else sources))
    if not track.bone:
        track.middles = yield from _middles(shot, timeline, probe)
    if len(track.middles) > 1 or probe.changes(target):
        yield from (0.0 for _ in sample([track], timeline, shot.shared))
    else:
        with revealed(timeline.scene, timeline.view_layer, track.objects):
            placement = track.read(Reading(timeline.depsgraph(), set()), clock.start)
        track.pieces = [Piece.held(shot.shared.time(clock.start), shot.shared.time(clock.end), placement)]
    shot.notices.extend(track.notices)
    least = max(settings.sight_distance, _APART * (shot.body.radius + _radius_of(target, baked)))
    names = frozenset(obj.name for obj in _parts(shot, timeline))
    sight = Sight(track.arcs(), names, least, settings.sight_ease * clock.scale, 1.0 / clock.fps)
    return Subject(target.name, sight, carrier.obj if carrier else None)


def _check(shot: Shot, selection: Selection) -> None:
    """Refuses a subject that cannot be kept in sight wherever it is."""
    settings, name = shot.settings, shot.name
    target, bone = settings.sight_subject, settings.sight_bone
    if selection.is_deleted(target):
        text = say(
            'The subject of "{name}" is missing or has been deleted. Choose one, or switch off Keep in Sight', name=name
        )
    elif not math.isfinite(settings.sight_distance + settings.sight_ease):
        text = say('"{name}" has a setting that is infinite or not a number. Type it in again', name=name)
    elif shot.obj in carriers(target):
        text = say(
            '"{subject}" moves with "{name}", so it cannot be its subject. Choose another',
            subject=target.name,
            name=name,
        )
    elif bone and target.type == "ARMATURE" and bone not in target.pose.bones:
        text = say('The subject of "{name}" has no bone "{bone}". Choose another', name=name, bone=bone)
    elif shot.body.segment != ZERO:
        text = say('"{name}" is a capsule, and Keep in Sight needs a sphere. Set Shape to Sphere', name=name)
    else:
        return
    raise RefusalError(text)


def _radius_of(target: Object, baked: dict[Object, Shot]) -> float:
    """Returns the radius of the body that the subject is or rides on, or 0 if there is none."""
    for obj in (target, *ancestors(target)):
        if (settings := settings_of(obj)).enabled:
            return float((baked[obj].radius if obj in baked else settings.last_bake.radius) + settings.margin)
    return 0.0


def _parts(shot: Shot, timeline: Timeline) -> list[Object]:
    """Returns the objects that never hide the subject: all of its rig, or of the figure on which it marks a place."""
    root = shot.settings.sight_subject
    if (parent := root.parent) and has_geometry(parent) and not has_geometry(root):
        timeline.go_to(shot.clock.start)
        with revealed(timeline.scene, timeline.view_layer, [root, parent]):
            marker, shape = (obj.evaluated_get(timeline.depsgraph()) for obj in (root, parent))
            # A parent that holds the camera too is a room or a vehicle.
            if _holds(shape, marker.matrix_world.translation) and not _holds(shape, Vector(shot.body.position)):
                root = parent
    while root.parent and root.parent.type == "ARMATURE":
        root = root.parent
    return [root, *root.children_recursive]


def _holds(evaluated: Any, place: Vector) -> bool:
    """Whether a place in the world is within an object's bounds."""
    box, own = np.array(evaluated.bound_box), (evaluated.matrix_world.inverted_safe() @ place)[:]
    return bool((box.min(axis=0) <= own).all() and (box.max(axis=0) >= own).all())


def shown_parts(subject: Object) -> list[Object]:
    """Returns the descendants that count for a subject's bounds: the rendered ones that are no bodies themselves."""
    shown = (obj for obj in subject.children_recursive if has_geometry(obj) and is_rendered(obj))
    return [obj for obj in shown if not (obj.get(MADE_FOR) or settings_of(obj).enabled)]


def _middles(shot: Shot, timeline: Timeline, probe: AnimationProbe) -> Generator[float, None, Floats]:
    """Returns rows of a frame and the middle of the subject's bounds then, in its own space. It changes the frame."""
    target, clock = shot.settings.sight_subject, shot.clock
    parts = shown_parts(target)
    count = math.ceil((clock.end - clock.start) / (_BOUNDS_INTERVAL * frame_rate(timeline.scene)))
    may_change = probe.may_deform(target) or any(
        probe.may_deform(obj) or not probe.is_fixed_to_parent(obj) for obj in parts
    )
    frames, boxes = np.unique(np.linspace(clock.start, clock.end, count * may_change + 1).round()), []
    for frame in frames.tolist():
        timeline.go_to(frame)
        with revealed(timeline.scene, timeline.view_layer, [target, *parts]):
            boxes.append(read_bounds(timeline.depsgraph(), {target: parts}).get(target, (np.zeros(3),) * 2))
        yield 0.0
    middles, size = np.mean(boxes, axis=1), float(np.ptp(boxes, axis=1).max())
    if np.abs(middles - middles.mean(axis=0)).max() <= _SWAY * size:
        frames, middles = frames[:1], middles.mean(axis=0, keepdims=True)
    grid = 2.0 ** (math.frexp(size)[1] - _MIDDLE_BITS)
    return np.column_stack([frames, (middles / grid).round() * grid])


class _SubjectTrack(PointTrack):
    """The path of the point that is to be seen. With a `carrier`, whose path is not known yet, its offset from that."""

    def __init__(self, shot: Shot, carrier: Shot | None, knots: set[float]) -> None:
        target = shot.settings.sight_subject
        super().__init__(target, (shot.clock.start, shot.clock.end), shot.radius, knots)
        self.objects = (target, carrier.obj) if carrier else (target,)
        self.bone = shot.settings.sight_bone if target.type == "ARMATURE" else ""
        self.middles = np.zeros((1, 4))
        self._carrier = carrier

    def read(self, reading: Reading, frame: float) -> Placement:
        evaluated: Any = self.obj.evaluated_get(reading.depsgraph)
        matrix = super().read(reading, frame).matrix
        frames, *axes = self.middles.T
        point = evaluated.pose.bones[self.bone].head[:] if self.bone else [np.interp(frame, frames, a) for a in axes]
        origin, arm = matrix[:, 3], matrix[:, :3] @ point
        if carrier := self._carrier:
            own = self.matrix_of(carrier.obj.evaluated_get(reading.depsgraph))
            origin, arm = origin - own[:, 3], arm - own[:, :3] @ carrier.middle
        place = origin + arm
        if carrier and len(carrier.paths) > 1:
            # The bake turns the carrier anew, which leaves only the height as it is, or nothing if that spins.
            place *= (0.0, 0.0, not carrier.settings.spins())
        return Placement(np.column_stack([np.eye(3), place - (carrier.offset if carrier else ZERO)]), self._point)
