"""Whether a bake is out of date or has lost its body, asked at each redraw and worked out only after a change."""

from typing import Any

from ..scene.base.language import caption
from ..scene.outputs.orphans import leftovers
from ..scene.outputs.registry import ledger_text
from ..scene.properties.settings import settings_of
from ..scene.staleness.bake_inputs import PARTS, Inputs, own_values
from .tracking import running_tracker


class _Cache:
    """The last answers, each with what it was worked out from."""

    body: object = None
    question: object = None
    answer: list[str] = []
    deleted: tuple[object, list[str]] = None, []


def what_has_changed(context: Any, obj: Any) -> list[str]:
    """Returns the parts of a bake's inputs that have changed since, in the panel's words."""
    record = settings_of(obj).last_bake
    if not record.exists() or not record.is_readable():
        return []
    scene, tracker = context.scene, running_tracker()
    body = obj.session_uid, scene.session_uid, record.inputs_json
    if body != _Cache.body or not (context.screen and context.screen.is_animation_playing):
        question = body, tracker.ask(), own_values(obj, scene), settings_of(obj).mass
        if question != _Cache.question:
            _Cache.body, _Cache.question = body, question
            _Cache.answer = Inputs(scene, context.view_layer, tracker.fingerprints).changes(obj)
    return list(dict.fromkeys(caption(PARTS[part]) for part in _Cache.answer))


def deleted_bodies(scene: Any) -> list[str]:
    """Returns the names of the deleted bodies that have left outputs in the scene."""
    question = scene.session_uid, len(scene.objects), ledger_text(scene)
    if question != _Cache.deleted[0]:
        _Cache.deleted = question, sorted({entry.owner for entry in leftovers(scene).values()})
    return _Cache.deleted[1]
