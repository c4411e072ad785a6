"""Whether a bake is out of date or has lost its body, asked at each redraw and worked out only after a change."""

from typing import Any

import bpy

from ..operators.live import Live
from ..scene.outputs.orphans import leftovers
from ..scene.outputs.registry import ledger_text
from ..scene.preview.change_watcher import updated_blocks
from ..scene.properties.settings import settings_of
from ..scene.staleness.bake_inputs import PARTS, Inputs, own_values
from ..scene.staleness.fingerprints import Fingerprints

# After so many updates in which the panel has not asked, nothing is watched until it does.
_PATIENCE = 3


class _Known:
    prints = Fingerprints()
    asked: object = None
    question: object = None
    answer: list[str] = []
    patience = 0
    deleted: tuple[object, list[str]] = None, []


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
    scene, asked = context.scene, (obj.session_uid, context.scene.session_uid, record.inputs_json)
    if asked != _Known.asked or not (context.screen and context.screen.is_animation_playing):
        question, _Known.patience = (asked, own_values(obj, scene)), _PATIENCE
        if question != _Known.question:
            _Known.asked, _Known.question = asked, question
            _Known.answer = Inputs(scene, context.view_layer, _Known.prints).changes(obj)
    return list(dict.fromkeys(PARTS[part] for part in _Known.answer))


def deleted_bodies(scene: Any) -> list[str]:
    """Those that have left something in the scene."""
    question = scene.session_uid, len(scene.objects), ledger_text(scene)
    if question != _Known.deleted[0]:
        _Known.deleted = question, sorted({entry.owner for entry in leftovers(scene).values()})
    return _Known.deleted[1]


def stop_watching() -> None:
    _forget()
    for handlers, handler in _handlers():
        if handler in handlers:
            handlers.remove(handler)


def _note_update(_scene: Any, depsgraph: Any) -> None:
    if not _Known.patience or depsgraph.mode != "VIEWPORT" or (Live.preview and Live.preview.is_reading):
        return
    _Known.prints.forget(updated_blocks(depsgraph))
    _Known.question, _Known.patience = None, _Known.patience - 1
    if not _Known.patience:
        _forget()


def _forget(*_: Any) -> None:
    _Known.prints, _Known.question, _Known.patience = Fingerprints(), None, 0


def _handlers() -> list[tuple[Any, Any]]:
    handlers = bpy.app.handlers
    updates = handlers.depsgraph_update_post, handlers.frame_change_post
    return [*((kind, _note_update) for kind in updates), (handlers.undo_post, _forget), (handlers.redo_post, _forget)]
