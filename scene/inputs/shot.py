"""One body's part in a bake: its settings and its start, read into a body for the simulator."""

import math
from collections.abc import Sequence
from copy import copy
from dataclasses import replace

import numpy as np
from bpy.types import Depsgraph, Object, Scene

from ...physics import Arc, Body, Follow, Reflect, Roll, Slide, Trajectory, Traveller, World
from ...physics.core.arrays import Floats
from ...physics.core.tolerances import SKIN
from ...physics.core.vectors import ONES, ZERO, Vec, as_vec, magnitude, multiply
from ...physics.kinematic.collider import KinematicCollider
from ...physics.kinematic.moving_meshes import MovingMesh
from ..animation.lead_in import bends_lead_in
from ..animation.timeline import Clock, Timeline, frame_rate, time_stretch
from ..base import float32
from ..base.limits import COARSEST_ROUNDING, MOST_FRAMES
from ..base.messages import RefusalError
from ..base.rotations import rotation_path
from ..base.tolerances import FINEST_GAP
from ..probe.animation_probe import AnimationProbe
from ..probe.conflicts import check_keys_will_play, reshaping_constraints
from ..properties.scene_settings import time_scale
from ..properties.settings import settings_of
from .launcher import Launcher
from .modes import read_mode
from .rigid_bodies import check_can_be_rigid
from .sphere import Bounds, fitted_sphere
from .start import Start
from .transform_chain import Pose, TransformChain


def clock_of(obj: Object, scene: Scene) -> Clock:
    settings = settings_of(obj)
    start, end = settings.frame_start, settings.frame_end
    if settings.use_scene_range:
        start, end = scene.frame_start, max(scene.frame_end, math.ceil(scene.frame_end * time_stretch(scene)))
    if end <= start:
        raise RefusalError(f'"{obj.name}" is to be baked from frame {start} to {end}. Set the end after the start')
    if end - start >= MOST_FRAMES:
        raise RefusalError(
            f'"{obj.name}" is to be baked for {end - start + 1:,} frames, over the limit of {MOST_FRAMES:,}. '
            "Shorten its range"
        )
    subframe = 0.0 if settings.mode == "FOLLOW" else settings.subframe
    if not math.isfinite(subframe + time_scale(scene)):
        raise RefusalError(f'"{obj.name}" has a Subframe or a Time Scale that is not a number. Type it in again')
    if start + subframe >= end:
        raise RefusalError(f'"{obj.name}" is launched on its last frame, {end}. Lower Subframe, or set a later end')
    return Clock(start, end, frame_rate(scene) / time_scale(scene), subframe)


class Shot:
    """Made while the scene is as the user left it. `read_start` and `launch` complete it."""

    start_values: dict[str, list[float]]
    pose: Pose  # at the start
    middle: Floats  # the sphere's centre in the object's own space
    radius: float
    world: World
    movers: Sequence[KinematicCollider]
    triggers: Sequence[MovingMesh]
    reference_path: Sequence[Arc] = ()  # a Follow body's
    company: Sequence[Traveller] = ()  # all that were simulated with it, while it is being keyed
    leads = False  # it follows its wish, and other bodies will go by its path
    launched: float  # its first frame, in seconds on the clock that those go by
    launcher: Launcher
    body: Body
    so_far: Trajectory | None = None  # while it is being simulated, on either clock
    _mode: Reflect | Slide | Roll | Follow
    _turn: Floats  # the object's axes in the world, at the start

    def __init__(self, obj: Object, timeline: Timeline, probe: AnimationProbe, bodies: set[Object]) -> None:
        self.obj, self.name, self.settings = obj, obj.name, settings_of(obj)
        self._scene, self._probe = timeline.scene, probe
        self.clock = clock_of(obj, timeline.scene)
        #: The properties that get keys.
        self.paths = ["location"]
        if self.settings.faces() or self.settings.spins():
            self.paths.append(rotation_path(obj.rotation_mode))
        self._check_settings()
        self.warnings = check_keys_will_play(obj, timeline.scene, self.paths, bodies)
        if self.settings.use_rigid_body:
            self.warnings += check_can_be_rigid(obj, timeline.scene, self.clock.end)
        self.chain = TransformChain(obj, timeline, probe)
        #: Where its keys begin. That is its launch, if its own keys lead right up to one between two frames.
        self.first_frame: float = self.clock.launch if self._is_led_to_launch() else self.clock.start
        self.start = Start(obj, self.chain.own, self.first_frame, timeline.now)
        own_keys = (table for path in self.paths for table in self.chain.own.tables(path))
        if any(keys is not None and bends_lead_in(keys, self.first_frame) for keys in own_keys):
            self.warnings.append(
                f'"{self.name}" starts in the middle of an easing curve, whose pace changes before frame '
                f"{self.clock.start}. Start the bake on a key"
            )
        if self.settings.mode == "FOLLOW" and any(
            keys is not None and bends_lead_in(keys, self.clock.end) for keys in self.chain.own.tables("location")
        ):
            self.warnings.append(
                f'"{self.name}" ends in the middle of an easing curve, whose pace changes after frame '
                f"{self.clock.end}. End the bake on a key"
            )

    def _is_led_to_launch(self) -> bool:
        if not self.clock.subframe:
            return False
        gaps = [frame - self.clock.launch for frame in self.chain.own.key_frames("location")]
        if self.settings.last_bake.kept_events_json:
            return any(gap > -FINEST_GAP for gap in gaps)
        return any(abs(gap) < FINEST_GAP for gap in gaps)

    @property
    def is_timed(self) -> bool:
        """Whether anything that it may meet moves, so that its keys fit only where they are."""
        return bool(self.movers) or any(mesh.still_until(mesh.times[0]) < mesh.times[-1] for mesh in self.triggers)

    def _check_settings(self) -> None:
        settings = self.settings
        numbers = (*settings.direction, settings.speed, settings.radius, settings.margin, settings.bounciness)
        numbers += (settings.mass, settings.catch_up, settings.smoothing)
        if settings.mode == "SLIDE":
            numbers += (settings.max_slope, settings.step_height)
        if settings.mode == "ROLL":
            numbers += (settings.restitution, settings.friction, settings.rolling_resistance, settings.drag)
            numbers += (*settings.spin, settings.spin_bounce, settings.smooth_angle)
        if not all(map(math.isfinite, numbers)):
            raise RefusalError(f'"{self.name}" has a setting that is infinite or not a number. Type it in again')
        if settings.faces() and settings.forward_axis[-1] == settings.up_axis:
            raise RefusalError(f'"{self.name}" has the same axis as Forward and Up. Choose another for one of them')

    def read_start(self, depsgraph: Depsgraph, bounds: Bounds | None) -> None:
        """The scene must show the body at its start."""
        axes = np.array([row[:3] for row in self.obj.evaluated_get(depsgraph).matrix_world[:3]])
        self._mode = read_mode(self.obj, self._scene, self.clock.start, self.warnings)
        self.pose = pose = self.chain.shown_pose(self.first_frame, depsgraph)
        sizes = np.sqrt((axes * axes).sum(axis=0))
        self._turn = axes / np.where(sizes > 0.0, sizes, 1.0)
        sphere = fitted_sphere(self.obj, bounds, sizes, self.clock.start)
        self.middle, self.radius = sphere or (np.zeros(3), self.settings.radius)
        if sphere:
            self._check_fitted_sphere()
        if self.start.placed_at:
            # The sphere stays where the user saw it, though the object turns back from its baked rotation.
            swing = pose.arm(self.middle, self.start.placed_at) - pose.arm(self.middle)
            self.pose = replace(pose, location=pose.location + swing)

    def _check_fitted_sphere(self) -> None:
        if self.middle.any() and (reshaping := reshaping_constraints(self.obj)):
            raise RefusalError(
                f'The constraint "{reshaping[0].name}" would swing "{self.name}" about an origin that is off '
                "centre. Disable it, or switch off Automatic Radius"
            )
        if self._probe.resizes(self.obj):
            self.warnings.append(
                f'"{self.name}" may change size, but its sphere keeps the size it has at frame {self.clock.start}'
            )

    def launch(self) -> None:
        """Makes `launcher` and `body`. Inheriting a velocity changes the scene's frame."""
        settings, pose = self.settings, self.pose
        follows, inherited = settings.mode == "FOLLOW", ZERO
        free = ONES if follows else as_vec(tuple(0.0 if locked else 1.0 for locked in settings.lock_axes))
        if settings.inherit_velocity and not follows:
            inherited = as_vec((self.chain.velocity(pose, self.first_frame, self.middle) * self.clock.fps).tolist())
            if inherited == ZERO:
                self.warnings.append(f'"{self.name}" has no velocity to inherit at frame {self.clock.start}')
        self.launcher = Launcher(self._turn if settings.direction_space == "LOCAL" else None, free, inherited)
        centre = as_vec(pose.centre(self.middle).tolist())
        self.check_precision(centre, self.clock.start)
        self.check_precision(as_vec(pose.parent[:3, 3].tolist()), self.clock.start, "has a parent")
        radius, layers = self.radius + settings.margin, settings.layers()
        self.body = Body(
            centre, self._velocity(), radius, self._mode, free, settings.max_bounces, settings.mass, layers
        )

    def _velocity(self) -> Vec:
        settings = self.settings
        return ZERO if settings.mode == "FOLLOW" else self.launcher.velocity(settings.direction[:], settings.speed)

    def check_direction(self) -> None:
        settings = self.settings
        if settings.mode == "FOLLOW" or not settings.speed:
            return
        if not any(settings.direction):
            raise RefusalError(f'"{self.name}" has a speed but no direction. Set Direction, or set Speed to 0')
        direction = self.launcher.in_world(settings.direction[:])
        if magnitude(multiply(direction, self.launcher.free)) <= SKIN * magnitude(direction):
            raise RefusalError(
                f'"{self.name}" has no direction along an axis that it can move on. Change Direction or Lock Axes'
            )

    def aimed_anew(self) -> "Shot":
        """A copy to simulate, with the direction and the speed that are set now."""
        self._check_settings()
        self.check_direction()
        return self.launched_with(self._velocity())

    def launched_with(self, velocity: Vec) -> "Shot":
        """A copy to simulate."""
        twin = copy(self)
        twin.warnings, twin.body = list(self.warnings), replace(self.body, velocity=velocity)
        return twin

    def tell_of_keys_put_aside(self, frames: Sequence[float]) -> None:
        if frames:
            first, last = min(frames), max(frames)
            where = f"on frame {first:g}" if first == last else f"from frame {first:g} to {last:g}"
            self.warnings.append(
                f'"{self.name}" has keys of its own {where}, which the bake has put aside. Clear gives them back, '
                "and so does a range that leaves them out"
            )

    def check_precision(self, point: Vec, frame: float, verb: str = "is") -> None:
        distance = magnitude(point)
        if distance and float32.step(distance) > COARSEST_ROUNDING * self.radius:
            raise RefusalError(
                f'"{self.name}" {verb} {distance:,.0f} units from the origin at frame {frame:.6g}, too far for keys to '
                f"hold a radius of {self.radius:.3g}. Move the scene nearer the origin, or use a larger radius"
            )
