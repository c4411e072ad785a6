"""Where the gizmo's handles are on the screen, for drawing them and for dragging them."""

import math
from typing import Any, NamedTuple

from bpy_extras.view3d_utils import location_3d_to_region_2d, region_2d_to_location_3d

from .steering import site_of

Pixel = tuple[float, float]

# In interface pixels: the arrow's length when seen from the side, and from its ring on to the speed's handle.
_ARM, _BEYOND = 130.0, 38.0


class Handles(NamedTuple):
    centre: Pixel
    ring: Pixel  # turns the launch
    head: Pixel  # changes its speed
    heading: Pixel  # of unit length
    tip: tuple[float, float, float]  # the ring, in the world


def handles_of(context: Any) -> Handles | None:
    """For the active body, in the context's viewport. None if they are behind the viewer."""
    region, view, site = context.region, context.region_data, site_of(context.active_object)
    if site is None or (centre := location_3d_to_region_2d(region, view, site.centre)) is None:
        return None
    scale = context.preferences.system.ui_scale
    beside = region_2d_to_location_3d(region, view, (centre.x + _ARM * scale, centre.y), site.centre)
    arm, direction = math.dist(beside[:], site.centre), site.direction_of(context.active_object)
    x, y, z = (place + arm * part for place, part in zip(site.centre, direction, strict=True))
    if (ring := location_3d_to_region_2d(region, view, (x, y, z))) is None:
        return None
    across, up = (ring - centre).normalized()[:] if (ring - centre).length > 1.0 else (1.0, 0.0)
    head = ring.x + across * _BEYOND * scale, ring.y + up * _BEYOND * scale
    return Handles((centre.x, centre.y), (ring.x, ring.y), head, (across, up), (x, y, z))
