"""What the Aim tool and the gizmo's drag share."""

import math
from typing import Any

from bpy_extras.view3d_utils import region_2d_to_origin_3d, region_2d_to_vector_3d

from ...scene.aim.hand_aim import Site
from ...scene.base.language import caption, say
from ...scene.base.units import speed_text
from ...scene.properties.settings import settings_of
from ..common import redraw, selection_in
from ..live import Live, wake

#: In the scene's units a second. The tools change a speed by multiplying it, so one of 0 goes up from this.
LEAST_SPEED = 0.1
#: With Shift held, a change is this share of the usual, as in Blender's own tools.
FINE = 0.1


def can_be_aimed(context: Any) -> bool:
    """Whether the active object is a local body that is launched, has a free axis and is on no joint."""
    obj = context.active_object
    if obj is None or obj.library or settings_of(obj).mode == "FOLLOW" or all(settings_of(obj).lock_axes):
        return False
    return not settings_of(obj).is_jointed() and obj in selection_in(context).bodies


def site_of(obj: Any) -> Site | None:
    """Returns where a body is launched from, or None until the preview has read it."""
    return Live.preview.sites.get(obj.session_uid) if Live.preview else None


class Steering:
    """One body's launch, while the user changes it in one viewport."""

    def __init__(self, context: Any, region: Any) -> None:
        self.obj, self.region, self._area = context.active_object, region, context.area
        self.settings = settings_of(self.obj)
        self._before = self.settings.direction[:], self.settings.speed

    def mouse(self, event: Any) -> tuple[float, float]:
        """Returns the mouse's position in the region's pixels."""
        return event.mouse_x - self.region.x, event.mouse_y - self.region.y

    def sight(self, mouse: tuple[float, float]) -> tuple[Any, Any]:
        """Returns the origin and the direction of the line of sight under the mouse."""
        view = self.region.data
        origin = region_2d_to_origin_3d(self.region, view, mouse)
        return origin[:], region_2d_to_vector_3d(self.region, view, mouse)[:]

    def show(self) -> None:
        """Shows the launch in the viewport's header, and wakes the preview."""
        site, preview = site_of(self.obj), Live.preview
        text = preview.refusal if preview and preview.refusal else say("Reading the scene")
        if site:
            x, y, z = site.direction_of(self.obj)
            heading, pitch = math.degrees(math.atan2(y, x)), math.degrees(math.atan2(z, math.hypot(x, y)))
            text = say(
                "Heading {heading:.1f}°    Pitch {pitch:.1f}°    Speed {speed}",
                heading=heading,
                pitch=pitch,
                speed=speed_text(self.settings.speed),
            )
        self._area.header_text_set(text)
        wake()
        redraw()

    def finish(self, keep: bool) -> None:
        """Restores the header, and the launch too unless it is to be kept."""
        if not keep:
            self.settings.direction, self.settings.speed = self._before
        self._area.header_text_set(None)
        wake()
        redraw()


def show_keys(context: Any, keys: tuple[tuple[tuple[str, ...], str], ...] | None) -> None:
    """Shows a tool's keys in the status bar, or clears it for None.

    Each entry is some icons and what they do. Wide keys are named in the text, since their icons would overlap.
    """

    def draw(header: Any, _context: Any) -> None:
        for icons, text in keys or ():
            row = header.layout.row(align=True)
            for icon in icons:
                row.label(text="", icon=icon)
            row.label(text=caption(text), translate=False)
            header.layout.separator(factor=2.0)

    context.workspace.status_text_set(draw if keys else None)
