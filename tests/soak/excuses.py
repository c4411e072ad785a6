"""Reads a bake's messages: their kinds, and which breaches they own up to."""

import re

# In frames: messages round theirs, and late in the timeline keys are moved to times that can be stored.
_SLACK = 0.26
_FRAME = r"frame (-?[\d.]*\d)"
_ABOUT_A_BODY = (
    "may pass through surfaces",
    "too jittery to cancel out",
    "too far from its origin",
    "spins faster than keys",
)
_KINDS = (
    *_ABOUT_A_BODY,
    *("cannot be kept out of", "is crushed", "starts inside", "too jerkily", "is stuck"),
    *("was pushed out", "but not its pace", "no velocity to inherit"),
    *("has no room", "too far for keys", "is driven past", "impacts: it has", "steps along surfaces"),
)


def kind_of(message):
    known = (kind for kind in _KINDS if kind in message)
    return next(known, re.sub(r'"[^"]*"|-?[\d,.]*\d', "_", message.split(". ")[0]))


def _stands_still(warning, frame):
    """Whether a crushed body is waiting for room at this frame. Only the first few such times are listed."""
    times = re.findall(r"(-?\d+) to (-?\d+)", warning)
    return "more times" in warning or any(int(first) - 1 <= frame <= int(last) + 1 for first, last in times)


def excuse_for(breach, warnings, bodies, still, solids=()):
    """The kind of the warning that names this breach's object, and a frame by which it had not begun."""
    for warning in warnings:
        kind, frame = kind_of(warning), re.search(_FRAME, warning)
        if breach.kind == "not finite" or not frame or breach.frame < float(frame[1]) - _SLACK:
            continue
        subject, *named = re.findall(r'"([^"]*)"', warning)
        if subject not in (breach.body, breach.other):
            continue
        other = breach.other if subject == breach.body else breach.body
        if (
            kind in (*_ABOUT_A_BODY, "too jerkily")
            or (kind == "cannot be kept out of" and (other in named or "anything later" in warning))
            # A solid without room is not crushed. It stays out of what stands still, and the rest goes into it.
            or (kind == "cannot be kept out of" and subject in solids and other not in still)
            or (kind == "is crushed" and other not in still and _stands_still(warning, breach.frame))
            or (kind == "starts inside" and other in bodies and other in named)
        ):
            return kind
    return None
