"""What there is to tell about a body, and the operators that go to a frame or show a message in full."""

import math
import textwrap
from typing import Any

import bpy
from bpy.props import FloatProperty, StringProperty
from bpy.types import Object

from ..scene.animation.timeline import time_stretch
from ..scene.base.language import CONTEXT
from ..scene.base.limits import LAST_FRAME
from ..scene.base.notices import Notice
from ..scene.properties.settings import settings_of
from .common import CaromOperator, Result
from .job import Job
from .live import Live
from .staleness import what_has_changed

# In characters: the width of a message that is shown in full.
_LINE = 60


def notices_of(obj: Object) -> list[Notice]:
    """Returns a body's warnings, and then its notes.

    They are the bake's, unless that is missing or out of date and the preview shows the body.
    """
    record = settings_of(obj).last_bake
    notices = record.notices() if record.is_readable() else []
    if is_previewed(obj) and Live.preview:
        notices = Live.preview.notices.get(obj.session_uid, [])
    return sorted(notices, key=lambda notice: (not notice.cure, not notice.is_warning))


def is_previewed(obj: Object) -> bool:
    """Whether the preview says more about the body than its bake does."""
    if Live.preview is None or obj.session_uid not in Live.preview.pictures:
        return False
    return not settings_of(obj).last_bake.exists() or bool(what_has_changed(bpy.context, obj))


def go_to(scene: Any, frame: float) -> None:
    """Shows a frame of the keys: the nearest whole one, unless the timeline shows subframes."""
    frame = min(max(frame / time_stretch(scene), -LAST_FRAME), LAST_FRAME)
    whole = math.floor(frame) if scene.show_subframe else round(frame)
    scene.frame_set(whole, subframe=frame - whole if scene.show_subframe else 0.0)


class CAROM_OT_go_to_frame(CaromOperator):
    """Go to the frame at which this happens"""

    bl_idname = "carom.go_to_frame"
    bl_label = "Go to Frame"
    bl_options = {"INTERNAL"}

    frame: FloatProperty(name="Frame", options={"SKIP_SAVE"}, translation_context=CONTEXT)

    @classmethod
    def poll(cls, context: Any) -> bool:
        return Job.running is None

    def execute(self, context: Any) -> Result:
        go_to(context.scene, self.frame)
        return {"FINISHED"}


class CAROM_OT_explain(CaromOperator):
    """Show the whole message"""

    bl_idname = "carom.explain"
    bl_label = "Details"
    bl_options = {"INTERNAL"}

    message: StringProperty(name="Message", options={"SKIP_SAVE"}, translation_context=CONTEXT)

    @classmethod
    def description(cls, context: Any, properties: Any) -> str:
        return str(properties.message)

    def invoke(self, context: Any, event: Any) -> Result:
        lines = textwrap.wrap(f"{self.message}.", _LINE)

        def draw(popup: Any, _context: Any) -> None:
            for line in lines:
                popup.layout.label(text=line, translate=False)

        context.window_manager.popup_menu(draw)
        return {"FINISHED"}
