"""Finds what other scripts move when the frame changes. Nothing in an object's set-up shows that, so it is tried."""

from collections.abc import Generator, Sequence
from functools import partial
from typing import Any

import bpy
import numpy as np
from bpy.types import Object
from numpy.typing import NDArray

from ..animation.clock import Clock
from ..animation.timeline import Timeline
from ..base.visibility import revealed
from .animation_probe import AnimationProbe, Scripted, ancestors, attachment_of

_ADD_ON = __name__.rsplit(".", 3)[0]
# How many numbers an object's `matrix_world` has.
_MATRIX_SIZE = 16
# How many numbers its `bound_box` has.
_BOUNDS_SIZE = 24


def foreign_handlers() -> tuple[Any, ...]:
    """Returns the frame change handlers that are not Carom's own."""
    handlers = (*bpy.app.handlers.frame_change_pre, *bpy.app.handlers.frame_change_post)
    return tuple(each for each in handlers if not str(getattr(each, "__module__", "")).startswith(f"{_ADD_ON}."))


def scripted_objects(
    colliders: Sequence[Object], timeline: Timeline, clock: Clock
) -> Generator[float, None, dict[int, Scripted]]:
    """Plays the clock's frames, and returns the objects that change although their set-up says that they do not.

    The result is by `session_uid`. It yields once for each frame.
    """
    probe, objects, found = AnimationProbe(), list(bpy.data.objects), dict[int, Scripted]()
    with timeline.holding(partial(revealed, timeline.scene, timeline.view_layer, colliders)):
        before = _states(timeline, clock.start)
        carriers = {each for obj in colliders for each in (obj, *ancestors(obj))}
        seats = {each.session_uid: _seat(each) for each in carriers if probe.is_fixed_to_parent(each)}
        unseated = set[int]()
        for frame in range(clock.start + 1, clock.end + 1):
            yield 0.0
            if len(bpy.data.objects) != len(objects):
                # A handler or the user has added or deleted one, so the rows no longer match.
                objects, before = list(bpy.data.objects), _states(timeline, frame - 1)
            now, halfway = _states(timeline, frame), None
            unseated.update(
                o.session_uid for o in objects if o.session_uid in seats and _seat(o) != seats[o.session_uid]
            )
            for row in np.flatnonzero((now != before).any(axis=1)).tolist() if now.shape == before.shape else ():
                obj, deforms = objects[row], bool((now[row, _MATRIX_SIZE:] != before[row, _MATRIX_SIZE:]).any())
                known = found.get(obj.session_uid)
                is_explained = probe.may_deform(obj) and probe.changes(obj) if deforms else probe.changes(obj)
                if not is_explained and (known is None or deforms > known.deforms):
                    halfway = _states(timeline, frame - 0.5) if halfway is None else halfway
                    is_stepped = halfway.shape == now.shape and bool((halfway[row] == before[row]).all())
                    found[obj.session_uid] = Scripted(deforms, is_stepped)
            before = now
    # The motion of a parent hides what a handler does to its child.
    return dict.fromkeys(unseated, Scripted(deforms=False, is_stepped=False)) | found


def _seat(obj: Object) -> tuple[Any, ...]:
    """Returns a comparable value of what an object is parented to, and of where it is on that."""
    return attachment_of(obj), obj.matrix_parent_inverse.copy(), obj.matrix_basis.copy()


def _states(timeline: Timeline, frame: float) -> NDArray[np.uint32]:
    """Goes to a frame, and returns a row for each object: the bits of its matrix, and then of its bounds."""
    timeline.go_to(frame)
    timeline.depsgraph()
    objects: Any = bpy.data.objects
    matrices, bounds = (np.empty((len(objects), width), np.float32) for width in (_MATRIX_SIZE, _BOUNDS_SIZE))
    objects.foreach_get("matrix_world", matrices.ravel())
    objects.foreach_get("bound_box", bounds.ravel())
    return np.hstack([matrices, bounds]).view(np.uint32)
