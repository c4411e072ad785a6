"""The preview, run without its timer, which Blender has only with a window."""

import bpy

from . import internal
from .build import scene


def live():
    return internal("operators.live")


def one_slice(seconds=0.0):
    live().advance(scene(), bpy.context.view_layer, seconds)
    return live().Live.preview


def finished():
    bpy.context.window_manager.carom_preview = True
    while not (preview := one_slice(10.0)).is_done:
        pass
    return preview


def picture(body):
    return finished().pictures[body.session_uid]
