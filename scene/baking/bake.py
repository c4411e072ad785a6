"""A bake from end to end: read the scene, simulate, and only then write."""

import json
from collections.abc import Generator
from contextlib import closing
from dataclasses import dataclass, field

from bpy.types import Scene, ViewLayer

from ...physics.core.work import measured, run_to_end
from ..animation.clock import Clock
from ..animation.timeline import Timeline
from ..base.language import say
from ..base.messages import RefusalError, quoted
from ..base.notices import Notice, warnings_among
from ..base.progress import Stopwatch, collecting_seldom
from ..colouring.bodies import renew_colours
from ..inputs.collider_cache import ColliderCache
from ..inputs.rigid_bodies import make_rigid, make_shape_safe, take_back_rigid
from ..inputs.shot import LaunchedShot, Shot
from ..outputs.collider_effects import renew_collider_effects
from ..outputs.writer import OutputWriter, check_markers, check_outputs, plan_tones
from ..probe.selection import Selection
from ..properties.record import FORMAT_VERSION
from ..revision.bake_island import BakeIsland
from ..simulate.misses import explain_miss
from ..simulate.reading import read_shots
from ..simulate.solving import Solved, interacting, solve
from ..sound.mix_strips import Mixer
from ..staleness.bake_inputs import Inputs, leave_companies
from .bake_progress import BakeProgress
from .keying import BodyKeys, KeyBatch
from .writing import write_bakes


@dataclass
class Summary:
    """What a bake did, for reports. The counts are over all its bodies."""

    bodies: list[str] = field(default_factory=list)
    impacts: int = 0
    keys: int = 0
    warnings: list[str] = field(default_factory=list)
    #: What is worth knowing, but needs no action.
    notes: list[str] = field(default_factory=list)
    #: The time that each stage took: read, solve, key and write.
    seconds: dict[str, float] = field(default_factory=dict)
    #: Those among `bodies` that were not selected, but met one that was.
    taken_in: list[str] = field(default_factory=list)


def bake(
    scene: Scene, view_layer: ViewLayer, selection: Selection, takes_in: bool = False
) -> Generator[float, None, Summary]:
    """Bakes the selected bodies, and yields its progress from 0 to 1.

    Closed at any yield, or raising `RefusalError`, it has changed nothing. If it `takes_in`, it also bakes the baked
    bodies that these did meet or would meet. A camera that rides on one of them is baked after the last yield.
    """
    first, riders = selection.in_turns()
    with collecting_seldom(), closing(Timeline(scene, view_layer)) as timeline:
        if riders.bodies:
            # Whatever is wrong with their set-up is refused while nothing has changed.
            yield from measured(read_shots(riders, timeline), lambda _: 0.0)
            timeline.close()
        # A function of its own, whose objects are gone before the garbage collector is back to look at them.
        summary = yield from _run_stages(first, timeline, takes_in)
    if riders.bodies:
        _bake_riders(bake(scene, view_layer, riders, takes_in), summary)
    return summary


def _bake_riders(work: Generator[float, None, Summary], summary: Summary) -> None:
    """Bakes the cameras that ride on bodies which now have their keys, and adds them to the summary.

    The scene has changed by now, so this cannot be interrupted, and a refusal is only a warning.
    """
    try:
        later = run_to_end(work)
    except RefusalError as refusal:
        summary.warnings.append(str(refusal))
        return
    for name in ("bodies", "impacts", "keys", "warnings", "notes", "taken_in"):
        setattr(summary, name, getattr(summary, name) + getattr(later, name))
    summary.seconds = {stage: seconds + later.seconds[stage] for stage, seconds in summary.seconds.items()}


def _run_stages(selection: Selection, timeline: Timeline, takes_in: bool) -> Generator[float, None, Summary]:
    """Reads, simulates and writes. It reads and simulates again each time that the island has to grow."""
    stopwatch, progress, collider_cache, mixer = Stopwatch(), BakeProgress(), ColliderCache(), Mixer()
    island = BakeIsland(selection, timeline.scene, timeline.view_layer) if takes_in else None
    while True:
        selection = island.selection if island else selection
        check_outputs(selection.bodies, mixer)
        shots, clock = yield from measured(
            read_shots(selection, timeline, collider_cache=collider_cache), progress.reading
        )
        timeline.restore()
        stopwatch.lap("read")
        if (keyed := (yield from _solve_and_key(shots, clock, island, stopwatch, progress))) is not None:
            break
        assert island
        timeline.close()
        island.widen()
    timeline.scratch.remove()
    # Blender reuses the memory that is given back here and in `_write`, which is quicker than getting more.
    del collider_cache, shots
    if island:
        for result in keyed:
            result.shot.notices.extend(() if result.shot.obj in selection.taken_in else island.notices)
    summary = _write(sorted(keyed, key=lambda result: result.shot.obj.name_full), selection, timeline, mixer, takes_in)
    stopwatch.lap("write")
    summary.seconds, summary.taken_in = stopwatch.seconds, sorted(obj.name for obj in selection.taken_in)
    return summary


def _solve_and_key(
    shots: list[Shot], clock: Clock, island: BakeIsland | None, stopwatch: Stopwatch, progress: BakeProgress
) -> Generator[float, None, list[BodyKeys] | None]:
    """Simulates the shots, and returns their keys. Returns None if a body runs into a baked one outside the island."""
    batch, leaves_island, solved = KeyBatch(), False, 0.0
    for result in solve(shots, clock):
        if not isinstance(result, Solved):
            solved = batch.count + result
            yield progress.working(solved, batch.fitted, len(shots))
        elif not (leaves_island := bool(island and island.is_left_by(result))):
            stopwatch.lap("solve")
            # Bodies that meet are all solved by the time that the first is handed over.
            solved = max(solved, min(len(result.shot.company), len(shots)))
            explain_miss(result.shot, result.trajectory, bool(result.crossings), len(shots))
            for _ in batch.add(result):
                yield progress.working(max(batch.count, solved), batch.fitted, len(shots))
            stopwatch.lap("key")
    stopwatch.lap("solve")
    if leaves_island:
        return None
    yield from (progress.working(len(shots), batch.fitted, len(shots)) for _ in batch.finish())
    stopwatch.lap("key")
    return batch.keyed


def _write(keyed: list[BodyKeys], selection: Selection, timeline: Timeline, mixer: Mixer, is_island: bool) -> Summary:
    """Writes the keys, the records and the outputs. It may refuse only before its first change."""
    shots, planned = [result.shot for result in keyed], [result.outputs for result in keyed if result.outputs]
    check_markers(planned, timeline.scene)
    plan_tones(planned, selection.bodies, timeline.scene, mixer)
    unkeyed = write_bakes([(result.shot, result.splines) for result in keyed], timeline)
    for result in keyed:
        _write_record(result, timeline)
        result.splines.clear()
        result.shot.settings.enabled = True
        _remember_colliders(result.shot, selection)
    OutputWriter(timeline, mixer).write([shot.obj for shot in shots], planned)
    renew_collider_effects(timeline)
    for shot in shots:
        shot.notices.extend(make_shape_safe(shot.obj))
    timeline.restore()
    colour_warnings = renew_colours([shot.obj for shot in shots], timeline)
    timeline.restore()
    if is_island:
        leave_companies(selection.bodies, timeline.scene)
    timed = {result.shot.obj for result in keyed if result.is_timed}
    Inputs(timeline.scene, timeline.view_layer).note(shots, interacting(shots), timed, unkeyed)
    summary = Summary([shot.name for shot in shots])
    for shot in shots:
        record = shot.settings.last_bake
        record.warnings_json = json.dumps(shot.notices)
        summary.impacts += record.impact_count
        summary.keys += record.key_count
    notices = [notice for shot in shots for notice in shot.notices]
    summary.warnings = warnings_among(notices) + colour_warnings + mixer.sampler.warnings
    summary.notes = list(dict.fromkeys(notice.text for notice in notices if not notice.is_warning))
    return summary


def _remember_colliders(shot: LaunchedShot, selection: Selection) -> None:
    """Adds the selected colliders to those that the body remembers, and warns of deleted ones that it drops."""
    if selection.joining(shot.obj):
        if gone := selection.lost_by(shot.obj):
            shot.notices.append(
                Notice(
                    say("Dropped a deleted collider"),
                    say('"{name}" no longer collides with {gone}, since deleted', name=shot.name, gone=quoted(gone)),
                    is_warning=False,
                )
            )
        shot.settings.remember(selection.to_remember(shot.obj))


def _write_record(result: BodyKeys, timeline: Timeline) -> None:
    """Stores the result in the body's bake record, and adds or takes back its rigid body."""
    shot = result.shot
    settings, record = shot.settings, shot.settings.last_bake
    record.format_version, record.key_count = FORMAT_VERSION, result.key_count
    record.outcome, record.outcome_frame = result.outcome.name, result.outcome_frame
    record.events_json, record.impact_count = result.events, result.impact_count
    record.crossing_count, record.pace_json = result.crossing_count, result.pace
    record.radius, record.middle, record.held_json = shot.radius, shot.middle, json.dumps(result.held)
    record.offset, record.segment = shot.offset, shot.segment
    record.reach = shot.body.solid.shape.reach if shot.body.solid else 0.0
    if result.pin_results or record.pins_json:
        record.pins_json = json.dumps(result.pin_results) if result.pin_results else ""
    if settings.use_rigid_body:
        is_ball = settings.use_auto_radius and not (shot.middle.any() or settings.is_capsule() or shot.solid)
        make_rigid(shot.obj, is_ball, shot.clock.end, timeline)
    elif record.made_rigid_body or record.made_animated:
        take_back_rigid(shot.obj, timeline)
