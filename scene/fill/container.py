"""Reads the container, the other colliders and the bodies that lie there, as they are on the first frame."""

from collections.abc import Collection
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from bpy.types import Object, ViewLayer

from ...physics import Surface, World
from ...physics.core.vectors import as_vec
from ..animation.timeline import Timeline
from ..base.language import say
from ..base.messages import RefusalError, quoted
from ..base.visibility import revealed
from ..inputs.geometry import read_surfaces
from ..probe.detail import RenderDetail, hiding_path, is_shown
from ..probe.selection import Selection
from ..properties.settings import settings_of
from .packing import Ball


class Container(NamedTuple):
    """A container that stands still."""

    names: list[str]
    parts: list[list[Surface]]  # of each of its objects
    world: World  # those, and all the other colliders


def container_objects(source: Object, selection: Selection) -> list[Object]:
    """Returns the selected colliders, or else all of the source's. Refuses if there are none."""
    colliders = selection.colliders_of(source)
    if strangers := [obj.name for obj in selection.selected_colliders if obj not in colliders]:
        raise RefusalError(
            say(
                '"{source}" does not collide with {names}, so it cannot fill that. '
                "Under Colliders, set Collide With to Selected",
                source=source.name,
                names=quoted(strangers),
            )
        )
    if not colliders:
        raise RefusalError(
            say('"{source}" has no container to fill. Select the container, and then the ball', source=source.name)
        )
    return selection.selected_colliders or colliders


def read_container(source: Object, selection: Selection, timeline: Timeline) -> Container:
    """Reads the source's container and colliders. The scene must show the first frame."""
    chosen, colliders = container_objects(source, selection), selection.colliders_of(source)
    present = [obj for obj in colliders if not ((path := hiding_path(obj)) and getattr(obj, path))]
    RenderDetail(present, timeline).show()
    with revealed(timeline.scene, timeline.view_layer, present):
        found = read_surfaces(timeline.depsgraph(), present, False, selection.is_part_of_a_body, lambda _: False, 0)
    solid = {
        obj: [_calm(surface) for surface in found.get(obj, ()) if not surface.material.passes] for obj in colliders
    }
    world = World(surface for surfaces in solid.values() for surface in surfaces)
    return Container([obj.name for obj in chosen], [solid[obj] for obj in chosen if solid[obj]], world)


def _calm(surface: Surface) -> Surface:
    """Returns a surface that throws no ball back, and catches none."""
    return replace(surface, material=surface.material._replace(kick=0.0, stops=False))


def other_bodies(
    source: Object, selection: Selection, replaced: Collection[Object], frame: int, timeline: Timeline
) -> list[Ball]:
    """Returns the shapes of the baked bodies that the new balls will meet. The scene must show `frame`, the first."""
    layers = sum(1 << bit for bit, flag in enumerate(settings_of(source).collision_layers) if flag)
    candidates = (obj for obj in selection.bodies_in_view_layer if obj not in replaced)
    bodies = [obj for obj in candidates if _is_met(obj, layers, frame, timeline.view_layer)]
    with revealed(timeline.scene, timeline.view_layer, bodies):
        depsgraph, balls = timeline.depsgraph(), []
        for obj in sorted(bodies, key=lambda obj: obj.name_full):
            record, matrix = settings_of(obj).last_bake, np.array(obj.evaluated_get(depsgraph).matrix_world, np.float64)
            centre = as_vec((matrix[:3] @ (*record.middle, 1.0) + record.offset[:]).tolist())
            radius = record.reach or record.radius + settings_of(obj).margin
            balls.append(Ball(centre, radius, segment=as_vec(record.segment)))
    return balls


def _is_met(obj: Object, layers: int, frame: int, view_layer: ViewLayer) -> bool:
    """Whether a body is baked, shares one of these layers, and is there on this frame."""
    settings = settings_of(obj)
    is_there = settings.use_scene_range or settings.locked or settings.frame_start <= frame < settings.frame_end
    return bool(settings.last_bake.exists() and settings.layers() & layers and is_there and is_shown(obj, view_layer))
