"""Works out what the tracked changes mean for the preview: nothing, a new launch, or a new reading of the scene."""

from collections.abc import Sequence
from contextlib import suppress
from enum import Enum
from typing import Any

from bpy.types import Object, Scene, ViewLayer

from ..base.limits import MOST_PREVIEWED_BODIES
from ..base.messages import RefusalError
from ..base.plain_values import plain
from ..probe.dependencies import influences, session_numbers
from ..probe.selection import Selection
from ..properties.collider_settings import surface_values
from ..properties.scene_settings import shows_render_detail
from ..properties.settings import PATH_SETTINGS, settings_of
from ..properties.used_settings import used_settings
from ..revision.bake_island import other_baked_bodies
from ..staleness.bake_inputs import scene_values
from ..staleness.change_tracker import ChangeTracker
from ..staleness.force_inputs import ForceInputs

_LAUNCH = ("direction", "speed")
_BAKED = ("location", "rotation")
_OTHER_SETTINGS = tuple(name for name in PATH_SETTINGS if name not in _LAUNCH)


class Change(Enum):
    """How much of the preview has to be made again."""

    NONE = 0
    LAUNCH = 1  # only directions and speeds
    SCENE = 2


class Watcher:
    """Compares the scene with how it was at the last look. It knows objects by their `session_uid`."""

    def __init__(self, tracker: ChangeTracker) -> None:
        self._tracker = tracker
        #: An object that is shown like a body, though it is none yet.
        self.guest: int | None = None
        # The last selection that held bodies, and its active object. They stay while a collider is being moved.
        self._pinned: tuple[set[int], int | None] = set(), None
        self.forget()

    def forget(self) -> None:
        """Drops what it has seen, so that the next look reports a changed scene."""
        # What `look` saw last time.
        self._revision = self._tracker.revision
        self._choice: object = None
        self._set_up: object = None
        self._launch: object = None
        self._places: object = None
        self._colliders: list[Object] = []
        self._forces = 0
        #: The data blocks that each body and collider depends on.
        self._needs: dict[int, set[int]] = {}
        self._fingerprints: dict[int, int] = {}
        self._reset_at: float | None = None
        self._frame, self._has_reset = 0.0, False
        self._as_rendered = True

    def expect_reset(self, is_moved: bool) -> None:
        """Notes whether the next change of frame must count as a change of the scene.

        A body that was moved without a key goes back when the frame changes, and no update says so.
        """
        self._reset_at = self._frame if is_moved and not self._has_reset else None

    def look(self, scene: Scene, view_layer: ViewLayer) -> tuple[Change, Selection, set[int]]:
        """Returns what has changed since the last look, the bodies to show, and the colliders to read again.

        The scene stands among those for its fields and its gravity.
        """
        (updated, played), has_updated = self._tracker.since(self._revision), self._revision != self._tracker.revision
        self._revision = self._tracker.ask()
        selection, chosen = self._selection(view_layer)
        bodies = selection.bodies[: MOST_PREVIEWED_BODIES + 1]
        numbers = [obj.session_uid for obj in bodies]
        self._as_rendered = shows_render_detail(scene)
        set_up = [_set_up(obj, scene) for obj in bodies]
        choice = scene.session_uid, view_layer.name, numbers, chosen, set_up
        forces = self._forces
        if has_updated or choice != self._choice:
            self._colliders = _surroundings(selection, bodies, view_layer)
            self._forces = ForceInputs(scene, view_layer, self._tracker.fingerprints).of_scene() if bodies else 0
        colliders = [(obj.session_uid, obj.name, surface_values(obj), _body_settings(obj)) for obj in self._colliders]
        watched = {obj.session_uid: obj for obj in (*bodies, *self._colliders)}
        launch = [used_settings(settings_of(obj), _LAUNCH) for obj in bodies]
        places = [plain(obj.matrix_basis) for obj in bodies]
        # What depends on an edit is stale. What may only have been animated is judged by its fingerprint.
        stale, doubtful = self._depending_on(updated), self._depending_on(played)
        if launch != self._launch and places == self._places:
            # Blender reports a body as moved whenever one of its settings is typed in.
            stale, doubtful = stale.difference(numbers), doubtful | stale
        stale |= {
            n for n in doubtful & watched.keys() if self._fingerprint(watched[n], n in numbers) != self._fingerprints[n]
        }
        stale |= {scene.session_uid} if forces != self._forces else set()
        self._frame = scene.frame_float
        is_reset = self._reset_at not in (None, self._frame)
        set_up_now = (*choice[:3], set_up, colliders)
        if set_up_now != self._set_up or stale or is_reset:
            change, self._has_reset, self._reset_at = Change.SCENE, is_reset, None
            stale |= self._update_watched(watched, set(numbers), stale)
        else:
            change = Change.NONE if launch == self._launch else Change.LAUNCH
        self._choice, self._set_up, self._launch, self._places = choice, set_up_now, launch, places
        return change, selection, stale.difference(numbers)

    def _depending_on(self, blocks: set[int]) -> set[int]:
        """Returns the watched objects that depend on any of these data blocks."""
        return {number for number, needs in self._needs.items() if not needs.isdisjoint(blocks)} if blocks else set()

    def _fingerprint(self, obj: Object, is_body: bool) -> int:
        if is_body:
            return self._tracker.fingerprints.of_body(obj, _BAKED, True, self._as_rendered)
        return self._tracker.fingerprints.of_collider(obj, self._as_rendered, with_shading=True)

    def _update_watched(self, watched: dict[int, Object], bodies: set[int], stale: set[int]) -> set[int]:
        """Renews the dependencies and fingerprints of the bodies, and of stale or new colliders.

        Returns the objects that are no longer watched.
        """
        gone = self._needs.keys() - watched.keys()
        for number in gone:
            del self._needs[number], self._fingerprints[number]
        for number, obj in watched.items():
            if number in stale or number in bodies or number not in self._needs:
                self._needs[number] = {block for source in influences(obj) for block in session_numbers(source)}
                self._fingerprints[number] = self._fingerprint(obj, number in bodies)
        return gone

    def _selection(self, view_layer: ViewLayer) -> tuple[Selection, set[int]]:
        """Returns the selection to preview, and the session numbers of the pinned one.

        While only colliders are selected, that is the last selection that held a body.
        """
        selected = [obj for obj in view_layer.objects.selected if obj and obj.visible_get(view_layer=view_layer)]
        active = view_layer.objects.active
        if not selected:
            self._pinned = set(), None
        elif self._holds_a_body(selected, active):
            self._pinned = {obj.session_uid for obj in selected}, active.session_uid if active else None
        else:
            selected = [obj for obj in view_layer.objects if obj.session_uid in self._pinned[0]]
            active = next((obj for obj in selected if obj.session_uid == self._pinned[1]), None)
        if not self._holds_a_body(selected, active):
            selected, active = [], None
        return Selection(view_layer, selected, active), self._pinned[0]

    def _holds_a_body(self, selected: Sequence[Object], active: Object | None) -> bool:
        is_guest = bool(selected) and active is not None and active.session_uid == self.guest
        return is_guest or any(obj.is_property_set("carom") and settings_of(obj).enabled for obj in selected)


def _set_up(obj: Object, scene: Scene) -> tuple[Any, ...]:
    """Returns a comparable value of all that decides a body's path, except its direction, speed and transform."""
    settings = settings_of(obj)
    blocks = (
        settings.collider_collection,
        *(collider for _, collider in settings.remembered()),
        *settings.pin_targets(),
        settings.sight_subject,
    )
    sources = [block and block.session_uid for block in blocks]
    values = used_settings(settings, _OTHER_SETTINGS) | settings.pin_values()
    return obj.name, values, settings.mass, settings.may_be_solid(), scene_values(obj, scene), sources


def _body_settings(obj: Object) -> object:
    """Returns a comparable value of an object's lock and path settings, or a false one if it is no body."""
    settings = settings_of(obj) if obj.is_property_set("carom") else None
    return (
        settings
        and settings.enabled
        and (settings.locked, settings.may_be_solid(), used_settings(settings, PATH_SETTINGS), settings.pin_values())
    )


def _surroundings(selection: Selection, bodies: Sequence[Object], view_layer: ViewLayer) -> list[Object]:
    """Returns the bodies' colliders and targets, and the other bodies that they may meet, with theirs."""
    others = (*selection.obstacles, *other_baked_bodies(selection, view_layer)) if bodies else ()
    others = tuple(obj for obj in others if settings_of(obj).collide_bodies)[:MOST_PREVIEWED_BODIES]
    found = dict.fromkeys(others)
    for group in (bodies, *([obj] for obj in others)):
        with suppress(RefusalError):
            found |= dict.fromkeys(selection.colliders_of_any(group))
    targets = [target for obj in (*bodies, *others) for target in settings_of(obj).pin_targets()]
    targets += [settings_of(obj).sight_subject for obj in (*bodies, *others) if settings_of(obj).watches()]
    return list(found | dict.fromkeys(target for target in targets if target and target not in bodies))
