"""Where the gizmo's handles are on the screen, for drawing them and for dragging them."""

import math
from typing import Any, NamedTuple

from bpy_extras.view3d_utils import location_3d_to_region_2d, region_2d_to_location_3d

from .steering import site_of

Pixel = tuple[float, float]

# In interface pixels: from the body's centre to the ring, when the launch is seen from the side.
_RING_DISTANCE = 130.0
# In interface pixels: from the ring on to the arrowhead. It keeps the two apart, however the launch is seen.
_HEAD_DISTANCE = 38.0


class Handles(NamedTuple):
    """The places of the gizmo's parts, in the region's pixels."""

    centre: Pixel
    ring: Pixel  # turns the launch
    head: Pixel  # changes its speed
    heading: Pixel  # of unit length
    tip: tuple[float, float, float]  # the ring, in the world


def handles_of(context: Any) -> Handles | None:
    """Returns the active body's handles in the context's viewport.

    Returns None if they are behind the viewer, or the preview has not read the body yet.
    """
    region, view, site = context.region, context.region_data, site_of(context.active_object)
    if site is None or (centre := location_3d_to_region_2d(region, view, site.centre)) is None:
        return None
    scale = context.preferences.system.ui_scale
    beside = region_2d_to_location_3d(region, view, (centre.x + _RING_DISTANCE * scale, centre.y), site.centre)
    arm, direction = math.dist(beside[:], site.centre), site.direction_of(context.active_object)
    x, y, z = (place + arm * part for place, part in zip(site.centre, direction, strict=True))
    if (ring := location_3d_to_region_2d(region, view, (x, y, z))) is None:
        return None
    across, up = (ring - centre).normalized()[:] if (ring - centre).length > 1.0 else (1.0, 0.0)
    head = ring.x + across * _HEAD_DISTANCE * scale, ring.y + up * _HEAD_DISTANCE * scale
    return Handles((centre.x, centre.y), (ring.x, ring.y), head, (across, up), (x, y, z))
