"""When, where and how each body of an emission starts. Objects and instances both go by these."""

import math
from collections.abc import Generator
from typing import Any, NamedTuple

import numpy as np
from mathutils import Matrix, Vector

from ...physics.core.arrays import Floats
from ...physics.core.tolerances import FIT, SKIN
from ...physics.core.vectors import Vec, add, as_vec, length, multiply, scale, unit
from ...physics.fit.spans import Values
from ..animation.clock import Clock
from ..base import float32
from ..base.language import say
from ..base.messages import RefusalError
from ..base.rotations import in_own_mode, nearest_values, turn_matrix
from ..base.tolerances import ON_A_FRAME
from ..inputs.transform_chain import velocity_of
from ..properties.settings import settings_of
from .faces import Faces, Spot
from .impacts import Strikes
from .random_draws import Draw, draws, varied, within_cone
from .source import Source, View

# In bytes. Blender 4 cuts a name after 63, and the number must survive.
_LONGEST_STEM = 48
# A count of launch times in a frame, for a source that moves. It must be read at each, so more are slower.
_TIMES_A_FRAME = 8
# In frames: the least time that a body lives. It leaves room for keys between a launch and its end.
_SHORTEST_LIFE = 0.125


class Launch(NamedTuple):
    """How one body starts, in world space.

    The numbers are rounded as Blender stores them, so that objects and instances get the same paths.
    """

    name: str
    clock: Clock
    location: Values
    rotation: Values  # in the source's rotation mode
    scale: Values
    direction: Values
    speed: float
    radius: float  # the setting

    def sphere_radius(self, extent: Floats | None, rotation_mode: str) -> float:
        """Returns the radius that a bake would find. `extent` is the size of the bounds, if the radius goes by them."""
        if extent is None:
            return self.radius
        axes = (turn_matrix(self.rotation, rotation_mode) * self.scale).astype(np.float32).astype(np.float64)
        return float((extent * np.sqrt((axes * axes).sum(axis=0))).max()) / 2


def stem_of(obj: Any) -> str:
    """Returns the object's name, cut short enough for a number or a word to follow it."""
    return str(obj.name.encode()[:_LONGEST_STEM].decode(errors="ignore"))


def numbered(obj: Any, number: int, count: int) -> str:
    """Returns the name of one of `count` bodies. Its number is padded, so that the names sort as the numbers do."""
    return f"{stem_of(obj)} {number:0{max(3, len(str(count)))}}"


class SourcePose(NamedTuple):
    """The source at one frame, without any shear."""

    centre: Floats
    rotation: Values
    scale: Floats
    arm: Floats  # from the origin to the centre
    radius: float  # for a solid, that of the sphere about `centre` that holds it
    direction: Vec


class Planner:
    """Works out the launch of each body from the source's settings and the random numbers."""

    def __init__(
        self, obj: Any, source: Source, clock: Clock, strikes: Strikes | None, points: Floats | None = None
    ) -> None:
        """If the bodies are solids, `points` are those of the source's mesh, in its own space."""
        self._strikes, self.points = strikes, points
        self._obj, self.source, self._clock, self._settings = obj, source, clock, settings_of(obj)
        self.free = as_vec(tuple(0.0 if locked else 1.0 for locked in self._settings.lock_axes))
        bounds = source.bounds() if self._settings.use_auto_radius or points is not None else None
        #: The size of the source's bounds, if its radius goes by them.
        self.extent: Floats | None = None
        #: The middle of those bounds.
        self.middle = np.zeros(3)
        if bounds is not None and (bounds[1] > bounds[0]).any():
            self.extent, self.middle = bounds[1] - bounds[0], (bounds[0] + bounds[1]) / 2
        self.warnings: list[str] = []
        self._has_inherited = False

    def launches(self) -> Generator[float, None, list[Launch]]:
        """Returns the launches in order of number, yielding its progress. It changes the frame."""
        settings = self._settings
        by_frame: dict[float, list[tuple[int, Draw]]] = {}
        for number, draw in enumerate(draws(settings.emit_seed, settings.emit_count), 1):
            if self._clock.ramp and self._frame_of(draw) >= self._clock.end:
                continue  # the ramp has put its launch off until after the range
            frame = self._frame_of(draw) if self.source.moves else self._clock.start
            by_frame.setdefault(frame, []).append((number, draw))
        if not by_frame:
            raise RefusalError(
                say(
                    '"{name}" launches nothing by frame {end}, since too little time passes. '
                    "Raise Time Scale, or set a later end",
                    name=self._obj.name,
                    end=self._clock.end,
                )
            )
        found: list[Launch] = []
        for frame in sorted(by_frame):
            self.source.forget_before(frame - 1)
            view = self.source.view(frame)
            pose = self.source_pose(view, frame)
            self._check_aim(pose.direction, view)
            inherited = None if view.faces or self._strikes else self._inherited(frame, None)
            for number, draw in by_frame[frame]:
                found.append(
                    self._launch(numbered(self._obj, number, settings.emit_count), draw, pose, view.faces, inherited)
                )
                yield len(found) / settings.emit_count
        if settings.inherit_velocity and not (self._has_inherited or self._strikes):
            self.warnings.append(say('"{name}" has no velocity to pass on at the launch frames', name=self._obj.name))
        return sorted(found, key=lambda launch: launch.name)

    def _frame_of(self, draw: Draw) -> float:
        """Returns the frame of a body's launch, which may have a fraction. Delays count at the normal pace."""
        frames, later = self._settings.emit_launch_frames, self._clock.later
        if self._strikes:
            return float(later(self._strikes.drawn(draw.face).frame, draw.delay * (frames - 1)))
        delay, first = draw.delay * frames, self._clock.start + self._clock.subframe
        if frames == 1 or not self._settings.emit_subframes:
            return later(first, int(delay))
        return float(later(first, int(delay * _TIMES_A_FRAME) / _TIMES_A_FRAME if self.source.moves else delay))

    def _clock_of(self, draw: Draw) -> Clock:
        """Returns a body's range of frames, from its launch to the end of its lifetime."""
        settings, clock = self._settings, self._clock
        launch = min(self._frame_of(draw), clock.end - _SHORTEST_LIFE)
        start, subframe = divmod(launch, 1.0)
        life = max(round(varied(settings.emit_lifetime, settings.emit_lifetime_variation, draw.life)), 1)
        dies = math.floor(clock.later(launch, life) + ON_A_FRAME) if clock.ramp else int(start) + life
        end = max(dies, math.ceil(launch + _SHORTEST_LIFE)) if settings.emit_lifetime else clock.end
        return clock.over(int(start), min(end, clock.end), float32.rounded(subframe))

    def source_pose(self, view: View, frame: float) -> SourcePose:
        """Returns the source's pose in a view. Refuses if it has no size."""
        obj, settings, axes = self._obj, self._settings, view.matrix[:3, :3]
        _, turn, sizes = Matrix(view.matrix.tolist()).decompose()
        if not all(sizes[:]):
            raise RefusalError(
                say(
                    '"{name}" is scaled to nothing at frame {frame:g}, and so would its bodies be. '
                    "Give it a scale there, or launch on other frames",
                    name=obj.name,
                    frame=frame,
                )
            )
        rotation, scales = tuple(in_own_mode(obj, turn[:], "QUATERNION")), np.array(sizes[:])
        arm = turn_matrix(rotation, obj.rotation_mode) @ (scales * self.middle)
        radius = settings.radius if self.extent is None else float((self.extent * np.abs(scales)).max()) / 2
        if self.points is not None:
            radius = float(np.linalg.norm((self.points - self.middle) * scales, axis=1).max())
        direction = np.array(settings.direction[:])
        if settings.direction_space == "LOCAL":
            direction = axes / np.abs(scales) @ direction
        return SourcePose(self._centre(view), rotation, scales, arm, radius, unit(as_vec(direction.tolist())))

    def _check_aim(self, aim: Vec, view: View) -> None:
        """Refuses if the source has no direction that it can launch in."""
        obj, settings = self._obj, self._settings
        is_aimed = settings.speed and not (self._strikes or (view.faces and settings.emit_along_normals))
        if is_aimed and length(multiply(aim, self.free)) <= SKIN:
            raise RefusalError(
                say(
                    '"{name}" has a speed, but no direction along an axis that it can move on. '
                    "Change Direction or Lock Axes, or set Speed to 0",
                    name=obj.name,
                )
            )

    def _centre(self, view: View) -> Floats:
        centre: Floats = view.matrix[:3, :3] @ self.middle + view.matrix[:3, 3]
        return centre

    def _launch(self, name: str, draw: Draw, pose: SourcePose, faces: Faces | None, inherited: Vec | None) -> Launch:
        """Returns one body's launch: from an impact, from a spot on the faces, or else from the source's centre."""
        settings, centre, axis = self._settings, pose.centre, pose.direction
        size = varied(settings.emit_size, settings.emit_size_variation, draw.size)
        gap = (1.0 + FIT) * size * pose.radius + (settings.margin if self.points is None else 0.0)
        if self._strikes:
            strike = self._strikes.drawn(draw.face)
            centre = strike.point + strike.normal * gap
            axis = as_vec((strike.normal if settings.emit_along_normals else self._strikes.onward(strike)).tolist())
        elif faces:
            spot = faces.spot(draw)
            normal = faces.normal(spot)
            if settings.emit_along_normals:
                axis = as_vec(normal.tolist())
            elif not faces.is_closed and normal @ axis < 0.0:
                normal = -normal
            centre = faces.point(spot) + normal * gap
            inherited = self._inherited(self._frame_of(draw), spot)
        direction = within_cone(axis, settings.emit_spread, self.free, draw)
        speed = varied(settings.speed, settings.emit_speed_variation, draw.speed)
        if self.points is not None and speed:
            pose = self._swung(pose, direction)
        if inherited and any(inherited):
            velocity = add(scale(direction, speed), inherited)
            direction, speed = unit(velocity), length(velocity)
        numbers = (*(centre - size * pose.arm), *(size * pose.scale), *direction, speed, size * settings.radius)
        with np.errstate(over="ignore"):
            stored = tuple(np.array(numbers, np.float32).tolist())
        if not math.isfinite(sum(stored)):
            raise RefusalError(
                say(
                    '"{name}" has a size, speed or setting that is infinite or not a number. Type it in again',
                    name=self._obj.name,
                )
            )
        return Launch(name, self._clock_of(draw), stored[:3], pose.rotation, stored[3:6], stored[6:9], *stored[9:])

    def _swung(self, pose: SourcePose, direction: Vec) -> SourcePose:
        """Returns the pose turned as the source's direction is turned into this one, so that no two land alike."""
        if not any(pose.direction):
            return pose
        swing = np.array(Vector(pose.direction).rotation_difference(direction).to_matrix(), np.float64)
        mode = self._obj.rotation_mode
        rotation = nearest_values(swing @ turn_matrix(pose.rotation, mode), mode, pose.rotation)
        return pose._replace(rotation=rotation, arm=swing @ pose.arm)

    def _inherited(self, frame: float, spot: Spot | None) -> Vec | None:
        """Returns the velocity of a spot on the surface, or else of the source's centre.

        Returns None without Inherit Velocity.
        """
        if not self._settings.inherit_velocity:
            return None
        own = self.source.view(frame).faces

        def place_at(time: float) -> Floats:
            view = self.source.view(time)
            if not (spot and own and view.faces):
                return self._centre(view)
            if len(view.faces.corners) != len(own.corners):
                raise RefusalError(
                    say(
                        'The faces that "{name}" emits from change in number near frame {frame:g}, so they have no '
                        "velocity. Switch off Inherit Velocity",
                        name=self._obj.name,
                        frame=frame,
                    )
                )
            return view.faces.point(spot)

        velocity = multiply(as_vec((velocity_of(place_at, frame) * self._clock.launch_fps(frame)).tolist()), self.free)
        self._has_inherited |= any(velocity)
        return velocity
