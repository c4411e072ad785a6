"""One step's velocities in a huddle: gravity, and the loads, friction and resistance of lasting contact."""

import math
from collections.abc import Sequence

from ..core.model import Reflect, Slide
from ..core.tolerances import CLOSED, ROUNDING
from ..core.vectors import ZERO, Vec, across, add, dot, length, scale
from .constraints import Link, Savings, surface_spin
from .dynamic_body import Traveller
from .sequential_impulses import Brake, Row, apply, relax, row_of
from .slide_controller import slide
from .smooth_facets import curves_under, hold_on, savings_of
from .walk_controller import Gait

# A few links are solved to the end. Many get a few rounds each step, and start from the last step's answer.
_WORK, _FEWEST_ROUNDS, _MOST_ROUNDS = 400, 5, 50
# As a share of what gravity adds in a step.
_SETTLED = 1e-5


def press(members: Sequence[Traveller], links: Sequence[Link], end: float, duration: float) -> dict[Traveller, Gait]:
    """`links` are measured where the bodies would be at the end, if their velocities stayed.

    Returns the walkers' gaits at the end.
    """
    # What would be left of each gap, if the link stopped closing evenly over the step.
    gaps = {link: link.gap + 0.5 * link.closing() * duration for link in links}
    sliders = {body: body.mode for body in members if isinstance(body.mode, Slide)}
    guides = [link for link in links if gaps[link] <= CLOSED * link.radius] if sliders else []
    for link in links:
        # A ball may skip from crease to crease of a curve that it is held to. It has not left while it stays near.
        link.idle = 1 if link.bears and link.other is None and link.body.ball else link.idle + 1
        if not link.is_reached and (closing := link.closing()) > 0.0:
            # It will not close in this step, so it must not slow the approach yet.
            gaps[link] += 0.5 * closing * duration
    curves = {savings: link for body in members if body.surfaces for savings, link in curves_under(body).items()}
    for savings, link in curves.items():
        hold_on(link, savings, duration)
    for body in members:
        _accelerate(body, duration)
    gaits = _steer(sliders, [link for link in guides if link.other is None], end)
    if len(members) > 1 or not sliders:
        _bear(members, gaps, curves, duration)
        gaits = _steer(sliders, guides, end)
    for link in links:
        link.residue = max(link.closing(), 0.0) if link.bears else 0.0
    return gaits


def _steer(sliders: dict[Traveller, Slide], guides: list[Link], time: float) -> dict[Traveller, Gait]:
    gaits = {body: body.gait.trial() for body in sliders if body.gait}
    for body, mode in sliders.items():
        own = [link for link in guides if body in link.bodies]
        if body in gaits:
            gaits[body].steer(own, time)
        else:
            slide(body, own, mode.keep_speed)
    return gaits


def _accelerate(body: Traveller, duration: float) -> None:
    motion, (x, y, z), kept = body.motion, body.gravity, 1.0
    if body.ball and body.ball.drag:
        kept = 1.0 / (1.0 + body.ball.drag * length(body.velocity) * duration)
    motion[:3] = motion[0] * kept + x * duration, motion[1] * kept + y * duration, motion[2] * kept + z * duration


def _bear(members: Sequence[Traveller], gaps: dict[Link, float], curves: dict[Savings, Link], duration: float) -> None:
    rows, brakes = _warm_start(members, gaps, duration)
    rounds = min(max(_WORK // max(len(rows), 1), _FEWEST_ROUNDS), _MOST_ROUNDS)
    pace = max(_SETTLED * body.weight * duration + ROUNDING * abs(max(body.motion, key=abs)) for body in members)
    # The jolt of the last hollow gives friction until the next.
    spares = {
        savings: row_of(link, 0.0, 0.0, link.friction, [savings.grip * link.body.body.mass, 0.0, 0.0, 0.0])
        for savings, link in curves.items()
        if savings.grip and link.friction and link in rows
    }
    relax([*rows.values(), *spares.values()], list(brakes.values()), rounds, pace)
    for savings, row in spares.items():
        link = curves[savings]
        savings.grip = max(savings.grip - math.hypot(*row[0][1:]) / (link.friction * link.body.body.mass), 0.0)
    _keep_loads(rows, duration, max(duration, min(body.longest_step for body in members)))
    for body in members:
        body.brake = _rate(brakes[body].applied, duration) if body in brakes else ZERO


def _warm_start(
    members: Sequence[Traveller], gaps: dict[Link, float], duration: float
) -> tuple[dict[Link, Row], dict[Traveller, Brake]]:
    """Applies the last step's loads again. Returns what is to be solved from there."""
    rows: dict[Link, Row] = {}
    loads = dict.fromkeys(members, 0.0)
    heaviest: dict[Traveller, Link] = {}
    for link, gap in gaps.items():
        give, force, body = link.give(), link.force, link.body
        if not give:
            # A ball that is locked in height still lies on its floor.
            force = 0.0 if link.other or not link.is_closed else -dot(link.normal, body.mode.gravity) * body.body.mass
            if force <= 0.0:
                continue
        impulse = [force * duration, *scale(across(link.rub, link.normal), duration)] if force else [0.0] * 4
        least = -gap / duration if gap > 0.0 else 0.0
        rows[link] = row = row_of(link, 1.0 / give if give else 0.0, least, link.friction or _settling(link), impulse)
        if force:
            apply(row, impulse[0] if give else 0.0, *impulse[1:])
            for side in link.bodies:
                loads[side] += force
                if side not in heaviest or force > heaviest[side].force:
                    heaviest[side] = link
    return rows, {body: _brake(body, link, loads[body], duration) for body, link in heaviest.items() if _resists(body)}


def _keep_loads(rows: dict[Link, Row], duration: float, usual: float) -> None:
    """For the next step, which may last the `usual` time."""
    for link, row in rows.items():
        push, x, y, z = row[0]
        if push > 0.0:
            # A jolt within a brief step is no guide to the next one's load.
            force = min(push / duration, link.force + push / usual)
            link.force, link.rub, link.idle = force, (x * force / push, y * force / push, z * force / push), 0
            if link.other is None and link.body.ball:
                savings_of(link).hold += push / link.body.body.mass
        else:
            link.force, link.rub = 0.0, ZERO


def _settling(link: Link) -> float:
    """Lossy Reflect bodies that lie on each other rub, in place of the unseen hops that would each cost them speed."""
    if link.other and all(isinstance(body.mode, Reflect) for body in link.bodies):
        return 1.0 - link.restitution
    return 0.0


def _resists(body: Traveller) -> bool:
    return bool(body.ball and body.ball.rolling_resistance)


def _rate(change: list[float], duration: float) -> Vec:
    return change[0] / duration, change[1] / duration, change[2] / duration


def _brake(body: Traveller, link: Link, load: float, duration: float) -> Brake:
    assert body.ball is not None
    limit = (1.0 + body.ball.inertia) * body.ball.rolling_resistance * load * duration * body.turn_give
    share = duration * min(1.0, limit / (duration * math.hypot(*body.brake) or 1.0))
    applied = [part * share for part in body.brake]
    body.motion[3:] = add(body.spin, (applied[0], applied[1], applied[2]))
    return Brake(body.motion, link.normal, surface_spin(link), limit, applied)
