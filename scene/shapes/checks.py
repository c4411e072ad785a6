"""Refuses what a solid cannot do, and warns where it may not be what the artist sees."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from bpy.types import Object

from ...physics.core.arrays import Floats
from ...physics.core.solid import Solid
from ...physics.hulls.hull import HULL_TOLERANCE
from ..base.language import say
from ..base.limits import MOST_SOLIDS, MOST_SPRING_SWINGS
from ..base.messages import RefusalError, quoted
from ..base.notices import Notice
from ..inputs.shot import FittedSolid, PlacedShot, PlannedShot
from ..inputs.transform_chain import Pose
from ..probe.animation_probe import AnimationProbe
from ..probe.conflicts import reshaping_constraints
from ..probe.dependencies import influences, key_frames

# A share of a parent's scale. Its axes differ by this much from rounding alone.
_EVEN_SCALE = 1e-5
# Frames, besides those with keys, on which a joint's parent is looked at if it may move.
_LOOKS = 24


def room_for_solids(shots: Sequence[PlannedShot]) -> int:
    """Returns how many solids a bake can have besides those that are set to be. It refuses too many of these."""
    names = [shot.name for shot in shots if shot.settings.must_be_solid()]
    if len(names) > MOST_SOLIDS:
        raise RefusalError(
            say(
                "{names} are {count:,} solids, over the limit of {limit:,}. "
                "Bake them in batches, or set Shape to Sphere",
                names=quoted(names),
                count=len(names),
                limit=MOST_SOLIDS,
            )
        )
    return MOST_SOLIDS - len(names)


def one_too_many(shot: PlannedShot) -> RefusalError:
    """Returns why an automatic body is no solid in a bake that has no room for it."""
    return RefusalError(
        say(
            '"{name}" is among more than {limit:,} solids. Bake them in batches, or set Shape to Sphere',
            name=shot.name,
            limit=MOST_SOLIDS,
        )
    )


def check_solid_settings(shot: PlannedShot) -> None:
    """Refuses a solid that is set to do what only a sphere can."""
    settings = shot.settings
    for is_set, label in ((settings.face_path, say("Face Along Path")), (settings.use_loop, say("Make a Loop"))):
        if is_set:
            raise RefusalError(
                say(
                    '"{name}" is a solid, which cannot have {setting}. Switch that off, or set Shape to Sphere',
                    name=shot.name,
                    setting=label,
                )
            )
    if settings.has_holds():
        raise RefusalError(
            say(
                '"{name}" is a solid, which cannot be held. Remove its Hold pins, or set Shape to Sphere',
                name=shot.name,
            )
        )


def check_constraints(shot: PlannedShot, fitted: FittedSolid) -> None:
    """Refuses a constraint that scales a solid whose centre of mass is off its origin."""
    is_off_centre = np.abs(fitted.position).max() > HULL_TOLERANCE * fitted.solid.shape.half_thickness
    if is_off_centre and (reshaping := reshaping_constraints(shot.obj)):
        raise RefusalError(
            say(
                'The constraint "{constraint}" would swing "{name}" about an origin that is off centre. '
                "Disable it, or set the origin to its centre of mass",
                constraint=reshaping[0].name,
                name=shot.name,
            )
        )


def check_parent_scale(shot: PlannedShot, solid: Solid, pose: Pose) -> None:
    """Refuses a parent that would bend a solid as it turns."""
    turned = pose.parent[:3, :3] @ pose.delta_turn
    squared = turned @ turned.T
    if solid.joint:
        # A hinge turns only across its axis, and a slider not at all.
        across = np.linalg.svd(np.array([solid.joint.axis]))[2][1:]
        sheared = np.abs(across @ squared @ solid.joint.axis).max() / np.trace(squared)
        squared = across @ squared @ across.T
    else:
        sheared = 0.0
    least, *_, most = np.sqrt(np.linalg.eigvalsh(squared))
    allowed = max(_EVEN_SCALE, HULL_TOLERANCE * solid.shape.half_thickness / solid.shape.reach)
    if max(most / least - 1.0, sheared) > allowed and (not solid.joint or solid.joint.is_hinge):
        raise RefusalError(
            say(
                '"{name}" has a parent with an uneven scale, which would bend it as it turns. '
                "Apply the parent's scale, clear the parent, or set Shape to Sphere",
                name=shot.name,
            )
        )


def check_spring(shot: PlannedShot, solid: Solid) -> None:
    """Refuses a spring that is so stiff for its part's mass that the bake would take very long."""
    stiffest = (math.tau * MOST_SPRING_SWINGS) ** 2 * shot.settings.mass * solid.joint_inertia()
    if solid.joint and solid.joint.spring > stiffest:
        raise RefusalError(
            say(
                '"{name}" would swing on its spring over {limit:,} times a second, which is the limit. '
                "Lower Spring to under {stiffest:.2g}, or raise its Mass",
                name=shot.name,
                limit=MOST_SPRING_SWINGS,
                stiffest=stiffest,
            )
        )


def check_joint_is_still(shot: PlacedShot) -> None:
    """Refuses a joint that a parent or a constraint moves during the range. It may change the scene's frame."""
    if not (shot.solid and shot.solid.joint) or shot.chain.is_steady(off_centre=False, turned=True):
        return
    first, last, shape = shot.first_frame, shot.clock.end, shot.solid.shape
    keyed = (frame for frame in key_frames(influences(shot.obj) - {shot.obj}) if first < frame < last)
    frames = {*np.linspace(first, last, _LOOKS).tolist()[1:], *keyed}

    def mounting(pose: Pose) -> Floats:
        origin = replace(pose, location=shot.pose.location).centre(shot.middle)
        turn = pose.parent[:3, :3] @ pose.delta_turn @ shot.pose.delta_turn.T @ shot.pose.to_parent
        return np.vstack([origin, shape.reach * turn])

    for frame in sorted(frames):
        if np.abs(mounting(shot.chain.played_pose(frame)) - mounting(shot.pose)).max() > HULL_TOLERANCE * shot.radius:
            raise RefusalError(
                say(
                    '"{name}" is on a joint, which is fixed in the world, but is carried away by frame {frame:.0f}. '
                    "Clear its parent, or end its range before that moves",
                    name=shot.name,
                    frame=frame,
                )
            )


def warn_of_reshaping(shot: PlannedShot, children: Sequence[Object], probe: AnimationProbe) -> None:
    """Warns if a solid may change its size or its shape."""
    if any(map(probe.resizes, (shot.obj, *children))) or not all(map(probe.is_fixed_to_parent, children)):
        text = say(
            '"{name}" may change size or shape, but its solid stays as it is at frame {start}',
            name=shot.name,
            start=shot.clock.start,
        )
        shot.notices.append(Notice(say("Its solid keeps its first size"), text, shot.clock.start))
