"""A custom property with the distance that a body has walked, by which a walk cycle can be driven."""

from ...physics import Arc, Trajectory
from ...physics.core.tolerances import FIT
from ...physics.fit.fitting import fitted_spans
from ...physics.fit.spans import Spline, Track
from ..animation.actions import curves_for
from ..animation.key_tables import KeyTable, tables_of
from ..animation.own_modifiers import DISTANCE, DISTANCE_PATH
from ..animation.ramped_spans import keyed_in_frames
from ..base.language import phrase
from ..inputs.shot import Shot
from .keyed_property import KeyedProperty

# In radii a second: a change of speed as slight as this needs no key of its own, even at a crawl.
_SLIGHT = 0.2

DISTANCE_PROPERTY = KeyedProperty(
    DISTANCE, "distance", phrase("Distance Walked"), {"min": 0.0, "description": "How far it has walked"}
)


def distance_keys(shot: Shot, trajectory: Trajectory) -> KeyTable:
    """Returns the keys of the distance. It goes on from that of a kept shot, and otherwise from 0."""
    kept = curves_for(shot.obj, DISTANCE_PATH).get(0) if shot.settings.last_bake.kept_shots_json else None
    distance, up, arcs = kept.evaluate(shot.first_frame) if kept else 0.0, shot.up, []
    arriving = 0.0
    for pace in shot.paces(trajectory):
        start, duration = pace.arc.start, pace.arc.duration
        first, middle, last = (pace.speed_at(share * duration, up) for share in (0.0, 0.5, 1.0))
        leaving = arriving if first and arriving and abs(first - arriving) < _SLIGHT * shot.radius else first
        bend = (last - leaving) / duration
        arcs.append(Arc((distance, 0.0, 0.0), (leaving, 0.0, 0.0), (bend, 0.0, 0.0), duration, start))
        distance, arriving = distance + duration * (first + 4.0 * middle + last) / 6.0, last
    spans = keyed_in_frames(list(fitted_spans(Trajectory(arcs=arcs), shot.radius)), shot.clock, FIT * shot.radius)
    if shot.first_frame > shot.clock.start:
        spans = Track(spans).between(shot.first_frame, shot.clock.end)
    return tables_of(Spline.of(spans))[:1]
