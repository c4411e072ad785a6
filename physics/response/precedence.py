"""Where a sphere touches several colliders at one point, the smallest acts: a patch of ice, and not the floor round it.

Smallest means by the area of its faces in the plane that they share. The geometry of a contact stays as it is, so
that the body sinks into neither. Only whose name, material and motion count is settled here.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

from ..core.model import Material
from ..core.tolerances import CLEAR_SKINS, CLOSED, FLAT, SAME_POINT
from ..core.triangle import FACE, Triangle
from ..core.vectors import across, add_scaled, dot, length, sub
from ..geometry.areas import Areas
from ..geometry.world import World
from ..kinematic.collider import KinematicCollider, mover_of
from ..kinematic.moving_meshes import MovingMesh
from ..kinematic.moving_triangle import Snapshot
from ..queries.contacts import Contact

# Areas that differ by less than this share are equal, since rounding and sampling could order them either way.
_SAME_AREA = 1e-3
# In seconds. Surfaces that part by a closed gap in this time only pass through each other's plane.
_PASSING = 0.01
# The cosine between two normals that differ only by rounded vertices.
_PARALLEL = math.cos(FLAT)
_PLAIN = Material()


class _Face(NamedTuple):
    """A triangle, with the sizes of the collider that it belongs to."""

    areas: Areas
    triangle: Triangle  # where `areas` has it


class _Claim(NamedTuple):
    """A touch, and the face that it is on."""

    touch: Contact
    face: _Face


def give_precedence(world: World, contacts: list[Contact], touches: list[Contact], radius: float, skin: float) -> None:
    """Marks each of the contacts at which the triangle of another collider acts."""
    furthest = (SAME_POINT + CLOSED) * radius + CLEAR_SKINS * skin
    for contact in contacts:
        near = [touch for touch in touches if math.dist(touch.point, contact.point) <= furthest]
        if len(near) < 2 or all(_collider_of(world, touch) is _collider_of(world, contact) for touch in near):
            continue
        here = [touch for touch in near if touch.triangle.has_area and _coincides(touch, contact, radius, skin)]
        claims = _in_one_plane([claim for touch in here if (claim := _claim_of(world, touch))], contact)
        first = claims[_first([claim.face for claim in claims])] if claims else None
        if first and first.face.areas is not _collider_of(world, contact):
            contact.overlay, own = first.touch.triangle, first.touch.velocity
            contact.velocity = add_scaled(own, contact.normal, dot(sub(contact.velocity, own), contact.normal))


def has_precedence(world: World, moving: Contact, still: Contact, radius: float, skin: float) -> bool:
    """Whether a moving triangle lies in the plane of a still face, and would act where the body is on both."""
    if still.feature != FACE or not _are_parallel(moving, still) or not _is_level(moving, still, radius, skin):
        return False
    return acts_first((mover_of(moving.triangle) or world, moving.triangle.index), (world, still.triangle.index))


def acts_first(a: tuple[World | KinematicCollider, int], b: tuple[World | KinematicCollider, int]) -> bool:
    """Whether the first of two coplanar triangles acts where a body is on both. Each is (owner, index).

    They must be of different colliders. Another body has no area, and never acts in place of a mesh.
    """
    first, second = _face_of(*a), _face_of(*b)
    return first is not None and (second is None or _first([first, second]) == 0)


def _at_rest(owner: World | KinematicCollider) -> World | None:
    """Returns the static geometry in which an owner's triangles are measured. Another body has none."""
    return owner if isinstance(owner, World) else owner.at_rest if isinstance(owner, MovingMesh) else None


def _collider_of(world: World, touch: Contact) -> Areas | None:
    """Returns the sizes of the touched collider, which also stand for its identity. None for another body."""
    still = _at_rest(mover_of(touch.triangle) or world)
    return still.areas_of(touch.triangle) if still else None


def _face_of(owner: World | KinematicCollider, index: int) -> _Face | None:
    if (still := _at_rest(owner)) is None:
        return None
    triangle = still.triangle(index)
    return _Face(still.areas_of(triangle), triangle)


def _claim_of(world: World, touch: Contact) -> _Claim | None:
    face = _face_of(mover_of(touch.triangle) or world, touch.triangle.index)
    return _Claim(touch, face) if face else None


def _coincides(touch: Contact, contact: Contact, radius: float, skin: float) -> bool:
    aside = length(across(sub(touch.point, contact.point), contact.normal))
    return aside <= SAME_POINT * radius and _is_level(touch, contact, radius, skin)


def _are_parallel(a: Contact, b: Contact) -> bool:
    return abs(dot(a.triangle.normal, b.triangle.normal)) >= _PARALLEL


def _is_level(touch: Contact, contact: Contact, radius: float, skin: float) -> bool:
    """Whether the touch is in the contact's tangent plane, and stays there."""
    # Each collider's motion is sampled by itself, so two that move as one are less exactly level than still ones.
    moves = isinstance(touch.triangle, Snapshot) or isinstance(contact.triangle, Snapshot)
    offset, parting = sub(touch.point, contact.point), dot(sub(touch.velocity, contact.velocity), contact.normal)
    step = CLOSED * radius if moves else CLEAR_SKINS * skin
    return abs(dot(offset, contact.normal)) <= step and abs(parting) * _PASSING <= CLOSED * radius


def _in_one_plane(claims: list[_Claim], contact: Contact) -> list[_Claim]:
    """Keeps one claim for each collider: that in a plane which they share, or else the one that faces the body most."""
    claims = sorted(claims, key=lambda claim: abs(dot(claim.touch.triangle.normal, contact.normal)))
    if contact.feature == FACE:
        claims = [claim for claim in claims if _are_parallel(claim.touch, contact)]
    elif shared := [
        a for a in claims if any(a.face.areas is not b.face.areas and _are_parallel(a.touch, b.touch) for b in claims)
    ]:
        claims = [claim for claim in shared if _are_parallel(claim.touch, shared[-1].touch)]
    return list({claim.face.areas: claim for claim in claims}.values())


def _first(faces: list[_Face]) -> int:
    """Returns which face is the smallest collider's. Of two that are the same size, one with its own settings wins."""
    measures: tuple[Callable[[_Face], float], ...] = (
        lambda face: face.areas.in_plane_of(face.triangle),
        lambda face: face.areas.total,
    )
    left = faces
    for measure in measures:
        if len(left) == 1:
            return faces.index(left[0])
        least = min(map(measure, left))
        left = [face for face in left if measure(face) <= (1.0 + _SAME_AREA) * least]
    return faces.index(min(left, key=lambda face: (_rank_of(face.areas.material), face.areas.centre, face.areas.name)))


def _rank_of(material: Material) -> tuple[float, ...]:
    factors = material.friction, material.bounce, material.rolling_resistance
    return material == _PLAIN, not material.stops, -material.kick, *factors
