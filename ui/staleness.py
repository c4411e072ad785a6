"""Whether a bake is out of date, asked at each redraw and worked out only after a change."""

from typing import Any

import bpy

from ..scene.fingerprints import Fingerprints
from ..scene.freshness import PARTS, Inputs, own_values
from ..scene.settings import settings_of
from ..scene.watching import updated_blocks


class _Known:
    prints = Fingerprints()
    question: object = None
    answer: list[str] = []


def what_has_changed(context: Any, obj: Any) -> list[str]:
    """In the panel's words."""
    record = settings_of(obj).last_bake
    if not record.exists() or not record.is_readable():
        return []
    # Loading a file removes the handlers.
    if _note_update not in bpy.app.handlers.depsgraph_update_post:
        _forget()
        for handlers, handler in _handlers():
            handlers.append(handler)
    scene = context.scene
    # A move without a key ends when the frame changes.
    frame = scene.frame_float if "body" in _Known.answer else None
    question = obj.session_uid, scene.session_uid, record.inputs_json, own_values(obj, scene), frame
    if question != _Known.question:
        _Known.question, _Known.answer = question, Inputs(scene, context.view_layer, _Known.prints).changes(obj)
    return list(dict.fromkeys(PARTS[part] for part in _Known.answer))


def stop_watching() -> None:
    _forget()
    for handlers, handler in _handlers():
        if handler in handlers:
            handlers.remove(handler)


def _note_update(_scene: Any, depsgraph: Any) -> None:
    if _Known.question is not None or _Known.prints.knows_any():
        _Known.prints.forget(updated_blocks(depsgraph))
        _Known.question = None


def _forget(*_: Any) -> None:
    _Known.prints, _Known.question, _Known.answer = Fingerprints(), None, []


def _handlers() -> list[tuple[Any, Any]]:
    handlers = bpy.app.handlers
    return [
        (handlers.depsgraph_update_post, _note_update),
        (handlers.undo_post, _forget),
        (handlers.redo_post, _forget),
    ]
