"""The source of an emission at any frame, as it would be without its own bake."""

from typing import Any, NamedTuple

import numpy as np
from bpy.types import Depsgraph, Object

from ...physics.core.arrays import Floats
from ..animation.actions import strips_animate
from ..animation.own_animation import OwnAnimation
from ..animation.own_modifiers import switching_off_effects
from ..animation.timeline import Timeline
from ..base.language import say
from ..base.messages import RefusalError
from ..base.visibility import revealed
from ..inputs.geometry import read_bounds
from ..inputs.start import Start
from ..probe.animation_probe import TRANSFORM_PATHS, AnimationProbe, is_animated, is_simulated, live_constraints
from ..probe.detail import RenderDetail
from ..properties.settings import settings_of
from ..shapes.choice import solids_among
from ..shapes.meshes import MeshReader
from .faces import Faces


class View(NamedTuple):
    """The source as it is at one frame, with the faces to emit from if there are any."""

    matrix: Floats  # the source's, in the world
    faces: Faces | None


class Source:
    """Reads an emission's source and its surface at any frame.

    Make it while the scene is as the user left it. Asking for its bounds or a view may change the frame.
    """

    def __init__(self, obj: Any, surface: Object | None, first_frame: int, timeline: Timeline) -> None:
        self._obj, self._surface, self._first_frame, self._timeline = obj, surface, first_frame, timeline
        self._own = own = OwnAnimation(obj, timeline)
        self._at_start = Start(obj, own, first_frame, timeline.now).values()
        self._keyed = [path for path in self._at_start if own.key_frames(path) or strips_animate(obj, path)]
        self._probe = probe = AnimationProbe()
        unbaked = tuple(path for path in TRANSFORM_PATHS if path not in own.baked)
        is_led = probe.changes(obj.parent) or is_simulated(obj) or any(live_constraints(obj))
        #: Whether a view depends on its frame.
        self.moves = bool(self._keyed or is_led or is_animated(obj, unbaked) or probe.changes(surface))
        self._views: dict[float, View] = {}
        self._detail = RenderDetail({obj, surface or obj}, timeline)

    def check_known(self, last_frame: int) -> None:
        """Refuses if a rigid body simulation that is not baked moves the source or its surface by this frame."""
        world = self._timeline.scene.rigidbody_world
        if world and world.enabled and not world.point_cache.is_baked and last_frame > world.point_cache.frame_start:
            for obj in filter(self._probe.is_loose, filter(None, (self._obj, self._surface))):
                raise RefusalError(
                    say(
                        '"{name}" is moved by rigid bodies, so its place at frame {last_frame} is not known yet. '
                        "Bake the Rigid Body World's cache first",
                        name=obj.name,
                        last_frame=last_frame,
                    )
                )

    def bounds(self) -> tuple[Floats, Floats] | None:
        """Returns the lowest and highest corners of the source's bounds at the first frame, or None."""
        timeline = self._timeline
        self.show(self._first_frame)
        with revealed(timeline.scene, timeline.view_layer, [self._obj]):
            return read_bounds(timeline.depsgraph(), {self._obj: ()}).get(self._obj)

    def solid_points(self) -> Floats | None:
        """Returns the points of its mesh at the first frame, in its own space, if a copy of it is a solid."""
        obj, timeline = self._obj, self._timeline
        if not settings_of(obj).may_be_solid():
            return None
        self.show(self._first_frame)
        with revealed(timeline.scene, timeline.view_layer, [obj]):
            # A copy has no children.
            depsgraph, alone = timeline.depsgraph(), {obj: ()}
            if not solids_among(depsgraph, alone):
                return None
            mesh = MeshReader(depsgraph, alone).mesh(obj, with_triangles=False)
            return mesh.points(np.eye(3)) if mesh.parts else None

    def view(self, frame: float) -> View:
        """Returns the source's matrix and the surface's faces at a frame. Each is read only once."""
        frame = frame if self.moves else self._first_frame
        if frame not in self._views:
            timeline = self._timeline
            self.show(frame)
            with revealed(timeline.scene, timeline.view_layer, {self._obj, self._surface or self._obj}):
                self._views[frame] = self._read(timeline.depsgraph(), frame)
        return self._views[frame]

    def forget_before(self, frame: float) -> None:
        """Drops the cached views of earlier frames. A large surface at every frame would fill the memory."""
        if self.moves:
            self._views = {known: view for known, view in self._views.items() if known >= frame}

    def show(self, frame: float) -> None:
        """Goes to a frame, and shows the source there with its own animation, and without its bake or effects."""
        values = dict(self._at_start)
        if frame != self._first_frame:
            values |= {path: self._own.value(path, frame) for path in self._keyed}
        self._timeline.go_to(frame)
        self._timeline.show(self._obj, values | switching_off_effects(self._obj))
        self._detail.show()

    def _read(self, depsgraph: Depsgraph, frame: float) -> View:
        matrix = np.array(self._obj.evaluated_get(depsgraph).matrix_world, np.float64)
        if not np.isfinite(matrix).all():
            raise RefusalError(
                say('"{name}" has a transform that is infinite or not a number. Reset it', name=self._obj.name)
            )
        return View(matrix, Faces(self._surface, depsgraph, frame) if self._surface else None)
