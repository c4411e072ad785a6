"""Notes that tell the artist of a shape that they may not expect."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from bpy.types import Object

from ..base.language import say
from ..base.messages import RefusalError, quoted
from ..base.notices import Notice
from ..inputs.shot import FittedSolid, PlannedShot
from ..properties.record import SOLIDS_FORMAT

# A share of a solid's reach. A child whose middle is no further outside its bounds is a detail, such as a die's pip.
_DETAIL = 0.02


def note_unused_shape(shot: PlannedShot) -> None:
    """Adds a note if a body that is no solid has Shape set to Mesh."""
    if shot.settings.shape == "MESH":
        text = say('"{name}" is baked as a sphere, since only a Roll body can be a solid', name=shot.name)
        shot.notices.append(Notice(say("It is baked as a sphere"), text, is_warning=False))


def note_kept_sphere(shot: PlannedShot, refusal: RefusalError) -> None:
    """Adds a note that an automatic body is a sphere, with the refusal that it would get as a solid."""
    text = say('"{name}" is baked as a sphere, though it is no ball. {reason}', name=shot.name, reason=str(refusal))
    shot.notices.append(Notice(say("It is baked as a sphere"), text, is_warning=False))


def note_new_solid(shot: PlannedShot) -> None:
    """Adds a note if an automatic solid replaces a bake from before there were solids."""
    record = shot.settings.last_bake
    if record.exists() and record.format_version < SOLIDS_FORMAT and not shot.settings.must_be_solid():
        text = say(
            '"{name}" was baked as a sphere before, and now has the shape of its mesh. '
            "To get its old path back, set Shape to Sphere",
            name=shot.name,
        )
        shot.notices.append(Notice(say("It is now a solid"), text, is_warning=False))


def note_children_left_out(shot: PlannedShot, fitted: FittedSolid, children: Sequence[Object], depsgraph: Any) -> None:
    """Adds a note if any of these children, which are no part of the solid, stand out of it."""
    shape, own = fitted.solid.shape, np.array(shot.obj.evaluated_get(depsgraph).matrix_world, np.float64)
    low, high, margin = shape.points.min(axis=0), shape.points.max(axis=0), _DETAIL * shape.reach

    def stands_out(child: Any) -> bool:
        middle = np.array(child.matrix_world, np.float64) @ (*np.mean(child.bound_box, axis=0), 1.0)
        place = (middle - own[:, 3])[:3] @ fitted.solid.turn - fitted.position
        return bool((place < low - margin).any() or (place > high + margin).any())

    if names := [child.name for child in children if stands_out(child.evaluated_get(depsgraph))]:
        text = say(
            'The solid of "{name}" leaves out its children {names}, so bodies pass through those. '
            "Join them to it, or parent all the parts to an empty and make that the body",
            name=shot.name,
            names=quoted(names),
        )
        shot.notices.append(Notice(say("Its children are left out"), text, is_warning=False))
