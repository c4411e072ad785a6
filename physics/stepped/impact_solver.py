"""Impacts among bodies and moving surfaces that touch at one instant.

All links that are closing answer together, and then those that are closing after that, until none
is. So a blow runs down a row of balls, and spreads evenly through a rack.
"""

import math
from collections.abc import Sequence

from ..core.model import Reflect, Slide
from ..core.projection import nearest_allowed, nearest_unless_squeezed
from ..core.tolerances import ROUNDING
from ..core.vectors import ONES, Vec, add_scaled, dot, multiply, sub
from ..modes.reflect import reflected
from ..queries.shading import shading_normal
from ..response.bumpers import kicked
from .constraints import Link
from .dynamic_body import Traveller
from .sequential_impulses import apply, relax, row_of

# Lossy balls in a row would answer each other for ever. After this many rounds the rest is absorbed.
_MOST_ROUNDS = 200
# So is a blow of less than this share of the first.
_FAINT = 1e-4
# The sweeps over the links of one round, and the share of the first blow to which they settle.
_MOST_SWEEPS, _SETTLED = 100, 1e-11
# Stepped bodies with more links than this are a heap. It is solved roughly, and the next step absorbs what is left.
_FEW = 12
_HEAP_ROUNDS, _HEAP_SWEEPS, _HEAP_SETTLED = 20, 6, 1e-3


def clash(links: Sequence[Link], time: float) -> dict[Link, float]:
    """Changes the bodies' motions. `links` are closed. Returns those struck, with their closing speeds."""
    struck = {link: link.closing() for link in links if link.strikes()}
    if not struck:
        return struck
    links = [link for link in links if link.give()]
    of_body: dict[Traveller, list[Link]] = {}
    for link in links:
        for body in link.bodies:
            of_body.setdefault(body, []).append(link)
    for body in dict.fromkeys(link.body for link in struck):
        if any(link.other for link in of_body[body]):
            continue
        if isinstance(body.mode, Reflect):
            _ricochet(body, body.mode, of_body[body], struck)
            _kick([link for link in of_body[body] if link in struck], of_body)
        elif body.gait:
            body.gait.steer(of_body[body], time, is_struck=True)
    pace, is_heap = max(struck.values()), len(links) > _FEW and any(body.jostled for body in of_body)
    sweeps, settled = (_HEAP_SWEEPS, _HEAP_SETTLED * pace) if is_heap else (_MOST_SWEEPS, _SETTLED * pace)
    answered: set[Link] = set()
    doubtful = list(struck)
    for _ in range(_HEAP_ROUNDS if is_heap else _MOST_ROUNDS):
        closing = [link for link in doubtful if link.closing() > _FAINT * pace and link.strikes()]
        if not closing:
            break
        bounces = [_bounce(link, link in answered, struck) for link in closing]
        true_normals = [link.normal for link in closing]
        if len(closing) == 1 and closing[0] not in answered:
            closing[0].normal = _shown_normal(closing[0])
        _answer(closing, bounces, sweeps, settled)
        for link, normal in zip(closing, true_normals, strict=True):
            link.normal = normal
        _kick([link for link in closing if link not in answered], of_body)
        answered.update(closing)
        moved = dict.fromkeys(body for link in closing for body in link.bodies)
        doubtful = list(dict.fromkeys(link for body in moved for link in of_body[body]))
    if not is_heap and any(link.closing() > settled for link in links):
        relax([row_of(link, 1.0 / link.give(), 0.0, 0.0, [0.0] * 4) for link in links], (), sweeps, settled)
    for link in answered.union(struck):
        link.residue = 0.0
        if any(isinstance(body.mode, Slide) for body in link.bodies):
            link.settle()
        elif -link.closing() > link.unseen_speed():
            link.let_go()
    return struck


def _bounce(link: Link, again: bool, struck: dict[Link, float]) -> float:
    struck.setdefault(link, link.closing())
    # A bumper kicks once in an impact.
    return min(link.restitution, 1.0) if again else link.restitution


def _kick(hit: list[Link], of_body: dict[Traveller, list[Link]]) -> None:
    for link in hit:
        if link.material.kick and not isinstance((body := link.body).mode, Slide):
            kicks = {each.contact: each.material.kick for each in hit if each.body is body and not each.other}
            body.velocity = kicked(body.velocity, kicks, [each.contact for each in of_body[body] if not each.other])


def _answer(links: list[Link], bounces: list[float], sweeps: int, settled: float) -> None:
    """Stops the closing, gives back a share of those impulses, and then rubs."""
    bodies = list(dict.fromkeys(body for link in links for body in link.bodies))
    arriving = [body.velocity for body in bodies]
    rows = [row_of(link, 1.0 / link.give(), 0.0, 0.0, [0.0] * 4) for link in links]
    relax(rows, (), sweeps if len(rows) > 1 else 1, settled)
    stopped, pushes = [body.velocity for body in bodies], [row[0][0] for row in rows]
    for row, push, bounce in zip(rows, pushes, bounces, strict=True):
        apply(row, push * bounce)
    # In a wedge, unlike shares of impulses that cancel each other would add energy.
    taken = sum(b.body.mass * math.dist(v, u) ** 2 for b, v, u in zip(bodies, arriving, stopped, strict=True))
    given = sum(b.body.mass * math.dist(b.velocity, u) ** 2 for b, u in zip(bodies, stopped, strict=True))
    if given > (1.0 + ROUNDING) * (most := taken * max(bounces) ** 2):
        for body, velocity in zip(bodies, stopped, strict=True):
            body.velocity = add_scaled(velocity, sub(body.velocity, velocity), math.sqrt(most / given))

    rubbing = [(link, push * (1.0 + e)) for link, push, e in zip(links, pushes, bounces, strict=True) if link.friction]
    if rubbing:
        back = min(link.spin_bounce for link, _ in rubbing)
        rows = [row_of(link, 0.0, 0.0, link.friction / (1.0 + back), [push, 0.0, 0.0, 0.0]) for link, push in rubbing]
        relax(rows, (), sweeps, settled)
        for row in rows if back else ():
            apply(row, 0.0, *(back * part for part in row[0][1:]))


def _shown_normal(link: Link) -> Vec:
    body = link.body
    if link.other or isinstance(body.mode, Slide) or not body.mode.smooth_normals:
        return link.normal
    normal = shading_normal(link.mover or body.world, link.contact, body.touches, body.skin)
    return normal if dot(normal, sub(link.contact.velocity, body.velocity)) > 0.0 else link.normal


def _ricochet(body: Traveller, mode: Reflect, links: list[Link], struck: dict[Link, float]) -> None:
    """Off surfaces alone, Reflect loses a share of its whole speed, as the surface struck hardest sees that."""
    planes = [link.contact.velocity_plane() for link in links]
    if nearest_unless_squeezed(body.velocity, planes) is None:
        return
    hit = [link for link in links if link in struck]
    carrier, leaving = max(hit, key=struck.__getitem__).contact.velocity, reflected(body.velocity, planes)
    if len(hit) == 1 and body.body.free == ONES and (shown := _shown_normal(hit[0])) != hit[0].normal:
        shaded = reflected(body.velocity, [(shown, dot(shown, carrier))])
        leaving = shaded if all(dot(push, shaded) >= least for push, least in planes) else leaving
    kept = mode.bounciness * sum(link.material.bounce for link in hit) / len(hit)
    carrier = multiply(carrier, body.body.free)
    slowed = add_scaled(carrier, sub(leaving, carrier), kept)
    body.velocity = (nearest_allowed(slowed, planes) or (slowed, ()))[0]
