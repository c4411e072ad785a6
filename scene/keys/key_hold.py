"""Allows for a key's hold: near a key Blender plays that key's value, while a collider or a parent moves on."""

from collections.abc import Callable, Iterable, Iterator

from ...physics import Arc, Sphere
from ...physics.core.tolerances import DEEPEST_FIT, FIT, NEAR, PROMISED_DEPTH, SHORT_CUT
from ...physics.core.vectors import ZERO, Vec, as_vec, dot, length, multiply, sub
from ...physics.fit.spans import Span, Track
from ..animation.key_times import held_for
from ..base import float32
from ..inputs.shot import Shot
from .drift_warnings import HELD_STRAY, warn_too_fast
from .playback_overlap import is_run_into


def key_shifts(shot: Shot, spans: list[Span]) -> list[float]:
    """Returns for each span the frames to add to its end, so that no collider gets in while that key is held.

    The key comes before a surface that closes in, and after one that draws back. The path keeps its shape.
    """
    return [_shift(shot, as_vec(span.last), span.end) for span in spans]


def _shift(shot: Shot, place: Vec, frame: float) -> float:
    """Returns the frames by which to move a key at this place and frame. See `key_shifts`."""
    radius, time = shot.body.radius, shot.launched + shot.clock.time(frame)
    hold, needs = held_for(frame) + 0.5 * float32.step(frame), {-1: 0.0, 1: 0.0}
    # `needs[1]` is how much later the key must be, and `needs[-1]` how much earlier.
    # A surface that is slower than this covers less than the least `room` in the hold.
    fps = shot.clock.fps_at(frame)
    harmless = FIT * radius * fps / hold
    for mover in shot.movers:
        if not mover.may_exceed(harmless, time, time):
            continue
        for side in needs:
            for touch in mover.touches(place, time, (1.0 + NEAR) * radius, arriving=side > 0):
                if (closing := -side * dot(touch.velocity, touch.normal) / fps) > 0.0:
                    room = max(touch.distance - (1.0 - DEEPEST_FIT) * radius, FIT * radius)
                    needs[side] = max(needs[side], hold - room / closing)
    return needs[1] - needs[-1]


def check_carried(
    shot: Shot, path: Track, keys: Iterable[float], carried: Callable[[float, float], Vec]
) -> Iterator[None]:
    """Warns if, in a key's hold, a parent carries the body into something or along a locked axis.

    `carried(key, frame)` is the body's centre at a frame of that hold. It yields after each key.
    """
    radius = shot.body.radius
    sphere = Sphere(shot.world, (1.0 - PROMISED_DEPTH + FIT) * radius)
    for key in keys:
        for frame in {key - held_for(key), key + held_for(key)} - {key}:
            if not path.knots[0] < frame < path.knots[-1]:
                continue
            true, shown = as_vec(path.at(frame)), carried(key, frame)
            stray = sub(shown, true)
            breaks_a_lock = length(sub(stray, multiply(stray, shot.body.free))) > HELD_STRAY * radius
            is_far = length(stray) > SHORT_CUT * radius
            if breaks_a_lock or (is_far and (sphere.sweep(Arc(true, stray, ZERO)) or is_run_into(shot, shown, frame))):
                warn_too_fast(shot, key)
                return
        yield
