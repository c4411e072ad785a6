"""The markers, sounds, points and paths of bodies that have been deleted."""

from bpy.types import Scene

from ..animation.own_modifiers import MADE_FOR, drop_unused
from ..base.language import say
from ..base.messages import RefusalError
from ..properties.settings import settings_of
from ..sound.mix_strips import Mixer
from .ownership import TRACES, holders_in
from .points_and_path import remove_traces
from .registry import RegistryEntry, read_ledger, write_off


def leftovers(scene: Scene) -> dict[str, RegistryEntry]:
    """Returns the registry's entries, by token, that no body in the scene holds any more.

    A duplicate that has not been baked yet inherits those of its original.
    """
    entries = read_ledger(scene)
    living = holders_in(scene) if entries else {}
    return {token: entry for token, entry in entries.items() if token not in living}


def remove_leftovers(scene: Scene) -> list[str]:
    """Removes the outputs of deleted bodies, and returns those bodies' names. What the user has renamed stays."""
    left = leftovers(scene)
    names = {name for entry in left.values() for name in entry.traces}
    records = [settings_of(obj).last_bake for holders in holders_in(scene).values() for obj in holders]
    in_use = {getattr(record, name) for record in records for name in TRACES}
    named = [obj for obj in scene.objects if obj.name in names and obj.get(MADE_FOR) and not obj.library]
    traces = [obj for obj in named if obj.type in TRACES.values() and obj not in in_use]
    for trace in traces:
        if trace.mode != "OBJECT":
            raise RefusalError(
                say('"{trace}" is being edited, and would be removed. Go to Object Mode', trace=trace.name)
            )
    write_off(scene, left)
    mixer = Mixer()
    for token in left:
        mixer.remove(scene, token)
    mixer.finish()
    remove_traces(traces)
    drop_unused()
    return sorted({entry.owner for entry in left.values()})
