"""Tells the events that move the view, so that a modal operator can leave them alone."""

from typing import Any

#: These move the view of any editor, in every keymap.
DEVICES = {"MIDDLEMOUSE", "TRACKPADPAN", "TRACKPADZOOM", "MOUSEROTATE", "MOUSESMARTZOOM", "NDOF_MOTION"}
_VIEW_OPERATORS = {
    *("view3d.rotate", "view3d.move", "view3d.zoom", "view3d.dolly", "view3d.view_orbit", "view3d.view_pan"),
    *("view3d.view_roll", "view3d.view_axis", "view3d.view_camera", "view3d.view_persportho", "view3d.view_all"),
    *("view3d.view_selected", "view3d.view_center_pick"),
}
_MODIFIERS = ("shift", "ctrl", "alt", "oskey")
# A keymap item may name the wheel by its effect, which depends on a preference.
_WHEEL = {"WHEELINMOUSE", "WHEELOUTMOUSE", "WHEELUPMOUSE", "WHEELDOWNMOUSE"}


def moves_the_view(context: Any, event: Any) -> bool:
    """Whether the user's keymap turns, pans or zooms the 3D view on this event."""
    if event.type in DEVICES:
        return True
    keymap = context.window_manager.keyconfigs.user.keymaps.get("3D View")
    items = keymap.keymap_items if keymap and event.type not in {"MOUSEMOVE", "INBETWEEN_MOUSEMOVE", "TIMER"} else ()
    return any(item.idname in _VIEW_OPERATORS and item.active and _matches(item, event) for item in items)


def _matches(item: Any, event: Any) -> bool:
    is_same_key = item.type == event.type or {item.type, event.type} <= _WHEEL
    # A modifier of -1 means that either state will do.
    return is_same_key and all(getattr(item, name) in (-1, getattr(event, name)) for name in _MODIFIERS)
