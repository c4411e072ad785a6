"""Whether an emission's bodies are solids, and the solid of each instance."""

from dataclasses import replace
from typing import Any

import numpy as np

from ...physics.core.arrays import Floats
from ...physics.core.solid import Solid, SolidShape
from ..base.language import say
from ..base.limits import MOST_AUTOMATIC_SOLIDS, MOST_SOLID_INSTANCES, MOST_SOLIDS
from ..base.messages import RefusalError
from ..base.rotations import turn_matrix
from ..inputs.shot import PlacedShot
from ..probe.selection import has_geometry
from ..properties.settings import settings_of
from .launches import Launch


def check_solid_source(source: Any) -> None:
    """Refuses a source that is on a joint, has no mesh to copy, or is set to emit more solids than can be simulated."""
    settings, name = settings_of(source), source.name
    if settings.is_jointed():
        raise RefusalError(say('"{name}" is on a joint, so it cannot emit. Set Joint to Free', name=name))
    if settings.must_be_solid() and not has_geometry(source):
        raise RefusalError(
            say(
                '"{name}" has no faces of its own, and its copies get no children. Join the parts into one mesh, '
                "and emit from that",
                name=name,
            )
        )
    limit = MOST_SOLID_INSTANCES if settings.emit_instances and not settings.emit_collide else MOST_SOLIDS
    if settings.must_be_solid() and settings.emit_count > limit:
        other_way = say(", or make instances that do not collide with each other")
        raise RefusalError(
            say(
                '"{name}" is to emit {count:,} solids, over the limit of {limit:,}. '
                "Lower Count, or set Shape to Sphere{other_way}",
                name=name,
                count=settings.emit_count,
                limit=limit,
                other_way=other_way if settings.emit_count <= MOST_SOLID_INSTANCES else "",
            )
        )


def check_is_a_ball(source: Any, feature: str) -> None:
    """Refuses a source that is set to be a solid, for a feature that works only with spheres."""
    if settings_of(source).must_be_solid():
        raise RefusalError(
            say(
                '"{name}" is a solid, and {feature} needs a ball. Set Shape to Sphere',
                name=source.name,
                feature=feature,
            )
        )


def note_on_spheres(source: Any) -> str:
    """Returns why a source that is a solid by itself emits spheres, or "" if it emits solids."""
    settings = settings_of(source)
    if settings.must_be_solid() or settings.emit_count <= MOST_AUTOMATIC_SOLIDS:
        return ""
    return say(
        'The bodies of "{name}" are spheres, since there are more than {limit:,}. For solids, set Shape to Mesh',
        name=source.name,
        limit=MOST_AUTOMATIC_SOLIDS,
    )


class SolidCopies:
    """Makes the solid of each instance from that of the template. Those of one size share their shape."""

    def __init__(self, template: PlacedShot) -> None:
        self._solid, self._pose = template.solid, template.pose
        self._shapes: dict[tuple[float, ...], SolidShape] = {}

    def solid_for(self, launch: Launch) -> Solid | None:
        """Returns None if the template is no solid."""
        if self._solid is None:
            return None
        if launch.scale not in self._shapes:
            self._shapes[launch.scale] = _stretched(self._solid.shape, launch.scale / self._pose.scale)
        return Solid(self._shapes[launch.scale], turn_matrix(launch.rotation, self._pose.rotation_mode))


def _stretched(shape: SolidShape, factors: Floats) -> SolidShape:
    """Returns a free solid's shape, scaled along its own axes. If those differ, its thickness is a lower bound."""
    spread = (0.5 * np.trace(shape.inertia) * np.eye(3) - shape.inertia) * np.outer(factors, factors)
    return replace(
        shape,
        points=shape.points * factors,
        triangles=shape.triangles if factors.prod() > 0.0 else shape.triangles[:, ::-1],
        inertia=np.trace(spread) * np.eye(3) - spread,
        half_thickness=shape.half_thickness * float(np.abs(factors).min()),
    )
