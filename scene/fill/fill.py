"""Fill from end to end. It is an emission whose bodies start at rest, where they have settled in a container."""

import math
from collections.abc import Generator, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from bpy.types import Object, Scene, ViewLayer

from ...physics import Roll
from ...physics.core.vectors import ZERO
from ..animation.timeline import Timeline
from ..base.language import say
from ..base.limits import MOST_BODIES, MOST_INSTANCES
from ..base.messages import RefusalError, quoted
from ..base.progress import rescaled
from ..base.rotations import in_own_mode, turn_matrix
from ..base.units import length_text
from ..emit.emit import Emitted, Emitter, check_count
from ..emit.launches import Launch, Planner, SourcePose, numbered
from ..emit.random_draws import any_turn
from ..emit.solids import check_is_a_ball
from ..emit.source import Source
from ..inputs.modes import read_mode
from ..inputs.planning import check_settings
from ..properties.settings import settings_of
from .container import Container, container_objects, other_bodies, read_container
from .interior import Interior, find_interior
from .packing import Ball, BallSizes, Packer
from .settling import UnsettledError, settle
from .voxels import upright_axes

# What makes a body a ball that is simply let go.
_LET_GO = {"mode": "ROLL", "speed": 0.0}
# What else the balls get, whatever the source has.
_IN_A_HEAP = {
    "spin": ZERO,
    "lock_axes": (False, False, False),
    "max_bounces": 0,
    "collide_bodies": True,
    "use_hide": False,
    "face_path": False,
}
# The share of the planning that goes to finding the interior.
_SEARCHING = 0.05
# The shares of the planning at which each round of packing and settling ends. Later ones top up a heap that has sunk.
_ROUNDS = (0.7, 0.9, 1.0)
# The share of a round that goes to packing.
_PACKING = 0.1
# A share of the balls. Settling makes room for fewer than so many more, so a greater shortfall is refused at once.
_MOST_GAIN = 0.15
# A share of the balls. A heap is topped up to its level only if so many more have room.
_WORTH_TOPPING_UP = 0.03
# The share of a heap's volume that its balls take up, at the least.
_LOOSEST = 0.5


class Filled(NamedTuple):
    """What Fill made, for reports."""

    emitted: Emitted
    container: list[str]


def fill(
    scene: Scene, view_layer: ViewLayer, selected: Sequence[Object], source: Object | None, given: Mapping[str, Any]
) -> Generator[float, None, Filled]:
    """Replaces the source's emission by balls that lie settled in its container, yielding its progress.

    `given` are settings for the source. Closed at any yield, or raising `RefusalError`, it has changed nothing.
    """
    if source is None:
        raise RefusalError(say("Nothing is active. Select the container, and then the ball to fill it with"))
    filler = _Filler(scene, view_layer, selected, source)
    # A new body becomes a ball itself, so that its panel shows the settings that the heap goes by.
    emitted = yield from filler.replace_emission({**({} if settings_of(source).enabled else _LET_GO), **given})
    return Filled(emitted, filler.container_names)


class _Filler(Emitter):
    """Makes one fill."""

    planned_share = 0.8
    shrinks = makes_solids = False
    container_names: list[str]

    def _check_settings(self) -> None:
        source, settings = self._source, self._settings
        self.container_names = [obj.name for obj in container_objects(source, self._selection)]
        check_is_a_ball(source, say("Fill"))
        if settings.fill_by == "COUNT":
            check_count(source)
        if not math.isfinite(settings.emit_size + settings.emit_size_variation + settings.fill_level):
            raise RefusalError(
                say('"{name}" has a setting that is infinite or not a number. Type it in again', name=source.name)
            )
        if not any(settings.collision_layers):
            raise RefusalError(
                say('"{name}" is on no layer, so its balls could not meet. Choose one under Layers', name=source.name)
            )

    def _make_template(self, timeline: Timeline) -> Any:
        template = super()._make_template(timeline)
        # Unlike bodies with lifetimes, a heap can go on following the scene's range.
        for name, value in {**_LET_GO, **_IN_A_HEAP, "use_scene_range": self._settings.use_scene_range}.items():
            setattr(settings_of(template), name, value)
        return template

    def _plan(self, timeline: Timeline) -> Generator[float, None, tuple[list[Launch], Planner]]:
        obj, settings, first = self._source, self._settings, self._clock.start
        source = Source(obj, None, first, timeline)
        timeline.go_to(first)
        others = other_bodies(obj, self._selection, set(self._last.members), first, timeline)
        planner = Planner(obj, source, self._clock, None)
        pose = planner.source_pose(source.view(first), first)
        mode, container = self._read_mode(timeline), read_container(obj, self._selection, timeline)
        timeline.restore()
        sizes = BallSizes(pose.radius, settings.emit_size, settings.emit_size_variation, settings.margin)
        axes = upright_axes(np.array(mode.gravity))
        search = find_interior(container.world, container.parts, axes, sizes.radius(0.0), sizes.radius(0.5))
        if (interior := (yield from rescaled(search, 0.0, _SEARCHING))) is None:
            raise self._holds_nothing(sizes)
        others = [ball for ball in others if interior.cell_near(ball.centre)]
        try:
            balls = yield from self._heap(container, interior, others, sizes, mode)
        except UnsettledError:
            raise RefusalError(
                say(
                    'The balls of "{name}" jam in {container}. Try another Seed, or lower Size',
                    name=obj.name,
                    container=quoted(self.container_names),
                )
            ) from None
        names = (numbered(obj, number + 1, len(balls)) for number in range(len(balls)))
        return [self._launch(name, ball, pose, sizes) for name, ball in zip(names, balls, strict=True)], planner

    def _read_mode(self, timeline: Timeline) -> Roll:
        """Returns the source's mode as a ball. Refuses without gravity. The scene must show the first frame."""
        timeline.show(self._source, {"carom.mode": "ROLL"})
        check_settings(self._source)
        mode: Any = read_mode(self._source, self._scene, [])
        if mode.gravity == ZERO:
            raise RefusalError(
                say(
                    '"{name}" cannot settle, since the scene has no gravity. Switch on Gravity in the Scene properties',
                    name=self._source.name,
                )
            )
        ball: Roll = replace(mode, spin=ZERO, smooth_normals=False)
        return ball

    def _heap(
        self, container: Container, interior: Interior, others: list[Ball], sizes: BallSizes, mode: Roll
    ) -> Generator[float, None, list[Ball]]:
        """Packs and settles the balls, and tops them up if the heap has sunk or some have fallen out."""
        settings, balls, is_still = self._settings, list[Ball](), True
        is_counted, limit = settings.fill_by == "COUNT", MOST_INSTANCES if settings.emit_instances else MOST_BODIES
        level, count = (1.0, settings.emit_count) if is_counted else (settings.fill_level, limit + 1)
        volume = interior.cells_up_to(level).sum() * interior.grid.step**3
        if not is_counted and _LOOSEST * volume > limit * 4 / 3 * math.pi * sizes.radius(0.5) ** 3:
            raise self._over_the_limit(limit)
        packer = Packer(container.world, interior, level, sizes, settings.emit_seed)
        for start, end in zip((_SEARCHING, *_ROUNDS), _ROUNDS, strict=False):
            packed = start + _PACKING * (end - start)
            more = yield from rescaled(packer.pack([*others, *balls], count - len(balls)), start, packed)
            if (total := len(balls) + len(more)) > limit:
                raise self._over_the_limit(limit)
            if is_counted and 0 < (1.0 + _MOST_GAIN) * total < count:
                raise self._too_many(total)
            if len(more) <= (0 if is_counted else _WORTH_TOPPING_UP * len(balls)):
                break
            work = settle([*balls, *more], others, mode, container.world, interior)
            balls, is_still = yield from rescaled(work, packed, end)
        if not balls:
            raise self._holds_nothing(sizes)
        if is_counted and len(balls) < count:
            raise self._too_many(len(balls))
        if not is_still:
            text = say(
                'The balls of "{name}" have not quite come to rest. Raise Friction or Rolling Resistance',
                name=self._source.name,
            )
            self._warnings.append(text)
        return balls

    def _launch(self, name: str, ball: Ball, pose: SourcePose, sizes: BallSizes) -> Launch:
        """Returns the launch of a ball that is let go where it lies. If its spin is keyed, it lies any way up."""
        assert ball.draw
        obj, size, rotation, arm = self._source, sizes.factor(ball.draw.size), pose.rotation, pose.arm
        if self._settings.key_spin:
            rotation = tuple(in_own_mode(obj, any_turn(ball.draw), "QUATERNION"))
            arm = turn_matrix(rotation, obj.rotation_mode) @ turn_matrix(pose.rotation, obj.rotation_mode).T @ arm
        numbers = (*(np.array(ball.centre) - size * arm), *(size * pose.scale), size * self._settings.radius)
        stored, clock = tuple(np.array(numbers, np.float32).tolist()), replace(self._clock, subframe=0.0)
        return Launch(name, clock, stored[:3], rotation, stored[3:6], (1.0, 0.0, 0.0), 0.0, stored[6])

    def _holds_nothing(self, sizes: BallSizes) -> RefusalError:
        return RefusalError(
            say(
                '{container} holds no ball of "{name}", whose radius is {radius}. '
                "Select a container with a bottom and walls, stand it upright, or lower Size",
                container=quoted(self.container_names),
                name=self._source.name,
                radius=length_text(sizes.radius(0.5), self._source),
            )
        )

    def _too_many(self, room: int) -> RefusalError:
        return RefusalError(
            say(
                '{container} holds about {room:,} balls of "{name}", and not {count:,}. Lower Count or Size',
                container=quoted(self.container_names),
                room=room,
                name=self._source.name,
                count=self._settings.emit_count,
            )
        )

    def _over_the_limit(self, limit: int) -> RefusalError:
        return RefusalError(
            say(
                '{container} would take over the limit of {limit:,} balls of "{name}". Lower Level, or raise Size',
                container=quoted(self.container_names),
                limit=limit,
                name=self._source.name,
            )
        )
