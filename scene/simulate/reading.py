"""Reads the scene once for all the bodies of a bake."""

from collections.abc import Collection, Generator
from dataclasses import replace

from bpy.types import Object

from ...physics.core.segments import are_parallel
from ...physics.core.vectors import ZERO
from ...physics.core.work import measured
from ...physics.kinematic.moving_ball import MovingBall
from ..animation.clock import Clock
from ..animation.timeline import Timeline
from ..base.language import say
from ..base.limits import MOST_BODIES, MOST_FRAME_KEYS
from ..base.messages import RefusalError, concerning, quoted
from ..base.notices import Notice
from ..fields.exposing import expose
from ..inputs.collider_cache import ColliderCache
from ..inputs.collider_sets import ColliderSets
from ..inputs.launching import check_direction, launch_shot
from ..inputs.pins import PinReader, holds_among
from ..inputs.planning import plan_shot
from ..inputs.shot import PlannedShot, Shot
from ..pace.time_scale import driving_objects, paced
from ..probe.animation_probe import AnimationProbe
from ..probe.conflicts import check_editable
from ..probe.frame_handlers import foreign_handlers, scripted_objects
from ..probe.resting_effects import resting_effects
from ..probe.selection import Selection
from ..shapes.checks import check_joint_is_still
from ..shapes.locked import read_locked_solids
from ..sight.subjects import read_subject
from .solving import interacting
from .starts import StartReader


def read_shots(
    selection: Selection,
    timeline: Timeline,
    aimed: Collection[Object] = (),
    collider_cache: ColliderCache | None = None,
) -> Generator[float, None, tuple[list[Shot], Clock]]:
    """Reads the bodies and their colliders, and returns a shot for each body and the clock that they share.

    It changes the frame, so restore the timeline afterwards. Now and then it yields the share of the motion that has
    been sampled. Bodies being `aimed` need no direction.
    """
    bodies = _checked_bodies(selection)
    probe, all_bodies = AnimationProbe(), set(bodies)
    planned = []
    for obj in bodies:
        with concerning(obj.name):
            planned.append(plan_shot(obj, timeline, probe, all_bodies))
    _check_key_count(planned)
    _warn_of_driving(planned, driving_objects(timeline.scene))
    unpaced = planned[0].clock.over(min(s.clock.start for s in planned), max(s.clock.end for s in planned))
    if (clock := (yield from paced(unpaced, timeline))) != unpaced:
        planned = [_on_clock(shot, clock) for shot in planned]
    collider_cache = collider_cache or ColliderCache()
    if handlers := foreign_handlers():
        colliders = selection.colliders_of_any(bodies)
        cache_key = handlers, clock, [obj.session_uid for obj in colliders]
        if collider_cache.scripted[0] != cache_key:
            collider_cache.scripted = cache_key, (yield from scripted_objects(colliders, timeline, clock))
        probe.learn(collider_cache.scripted[1])
    collider_sets, launched = ColliderSets(selection, timeline, probe, planned, collider_cache), []
    for shot in (yield from StartReader(selection, timeline, collider_sets, probe).read(planned)):
        with concerning(shot.name):
            check_joint_is_still(shot)
            launched.append(launch_shot(shot, clock.without_ramp() if shot.follows else clock))
            if shot.obj not in aimed:
                check_direction(launched[-1])
        yield 0.0
    done = 0.0
    with resting_effects(timeline):
        launched = yield from measured(expose(launched, clock, timeline, probe, collider_cache), lambda _: 0.0)
        for done in collider_sets.sample(launched, clock, read_locked_solids):
            yield done
    shots = yield from measured(collider_sets.hand_out(clock), lambda _: done)
    for number, shot in enumerate(shots):
        if shot.settings.pins and not shot.follows:
            with concerning(shot.name):
                reader = PinReader(shot.obj, shot.clock, clock, timeline, probe, selection)
                pins = yield from measured(reader.read(shot.radius, shot.body.position, shot.solid), lambda _: done)
            shots[number] = replace(shot, pins=pins, holds=holds_among(pins))
        elif shot.settings.watches():
            with concerning(shot.name):
                subject = yield from measured(read_subject(shot, shots, selection, timeline, probe), lambda _: done)
            shots[number] = replace(shot, subject=subject)
    _check_capsules_are_parallel(shots)
    _warn_of_free_flight(shots)
    return shots, clock


def _on_clock(shot: PlannedShot, shared: Clock) -> PlannedShot:
    """Returns the shot with the pace of the shared clock. A Follow body keeps to its own frames, so it gets no ramp."""
    own = shared.over(shot.clock.start, shot.clock.end, shot.clock.subframe)
    return replace(shot, clock=own.without_ramp() if shot.follows else own)


def _warn_of_driving(shots: list[PlannedShot], driving: set[Object]) -> None:
    """Warns of each body that Time Scale depends on."""
    for shot in (shot for shot in shots if driving and shot.obj in driving):
        text = say(
            'Time Scale is driven by "{name}", whose path this bake changes, so the bake goes by the old one. '
            "Key Time Scale instead",
            name=shot.name,
        )
        shot.notices.append(Notice(say("It drives Time Scale"), text))


def _check_capsules_are_parallel(shots: list[Shot]) -> None:
    """Refuses capsules that may meet but stand at an angle, because gravity turns between their first frames."""
    kinds = {(shot.segment, shot.body.layers): shot for shot in shots if shot.segment != ZERO}
    for shot in kinds.values():
        others = [(other.name, other.segment) for other in kinds.values() if other.body.layers & shot.body.layers]
        others += [(mover.name, mover.segment) for mover in shot.movers if isinstance(mover, MovingBall)]
        if other := next((name for name, segment in others if not are_parallel(shot.segment, segment)), None):
            raise RefusalError(
                say(
                    '"{name}" and "{other}" are capsules that do not stand the same way up, since gravity turns. '
                    "Start them on one frame, or switch off Collide with Bodies",
                    name=shot.name,
                    other=other,
                )
            )


def _warn_of_free_flight(shots: list[Shot]) -> None:
    """Warns of each body that has nothing at all to meet."""
    meeting = interacting(shots)
    for shot in shots:
        has_colliders = shot.world.triangle_count or shot.movers or shot.triggers
        if not (has_colliders or shot.pins or shot in meeting or shot.settings.is_jointed()):
            moves = say("nothing holds it back") if shot.follows else say("it flies freely")
            if shot.body.exposure and shot.body.exposure.response:
                moves = say("only forces steer it")
            shot.notices.append(
                Notice(
                    say("It has no colliders"),
                    say(
                        '"{name}" has no colliders, so {moves}. Choose some under Colliders',
                        name=shot.name,
                        moves=moves,
                    ),
                    cure="COLLIDERS",
                    cure_values=shot.body.position,
                )
            )


def _checked_bodies(selection: Selection) -> list[Object]:
    """Returns the bodies in order of name. It refuses if there are none or too many, or one is not editable."""
    bodies = selection.bodies
    if not bodies:
        if locked := [obj.name for obj in selection.locked]:
            raise RefusalError(
                say("There is nothing to move but the locked {locked}. Switch off Lock", locked=quoted(locked))
            )
        raise RefusalError(say("Nothing is selected. Select the colliders, and then the object to move"))
    if len(bodies) > MOST_BODIES:
        raise RefusalError(
            say(
                "{names} are {count:,} bodies, over the limit of {limit:,}. Bake them in batches",
                names=quoted([body.name for body in bodies]),
                count=len(bodies),
                limit=MOST_BODIES,
            )
        )
    for body in bodies:
        with concerning(body.name):
            check_editable(body)
    return sorted(bodies, key=lambda body: body.name_full)


def _check_key_count(shots: list[PlannedShot]) -> None:
    """Refuses a bake in which Every Frame would make too many keys."""
    keyed = [shot for shot in shots if shot.settings.key_mode == "FRAMES"]
    count = sum(shot.clock.end - shot.clock.start + 1 for shot in keyed)
    if count > MOST_FRAME_KEYS:
        raise RefusalError(
            say(
                "{names} would need {count:,} keys, over the limit of {limit:,}. "
                "Set Keys to Exact, or bake them in batches",
                names=quoted([shot.name for shot in keyed]),
                count=count,
                limit=MOST_FRAME_KEYS,
            )
        )
