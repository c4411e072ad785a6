"""Tells whether a bake is out of date, from fingerprints of all that went into it.

A company is the bodies that were baked together and could meet. Each of them stores the same checksum and count.
"""

import json
from collections.abc import Sequence
from typing import Any

import bpy
from bpy.types import Object, Scene, ViewLayer

from ..animation.own_animation import OwnAnimation
from ..animation.timeline import shown_frame, time_stretch
from ..base.language import phrase
from ..base.messages import RefusalError
from ..base.plain_values import digest
from ..fields.finding import GRAVITY_PATHS
from ..inputs.shot import LaunchedShot
from ..inputs.start import Start
from ..pace.time_scale import is_keyed
from ..probe.animation_probe import AnimationProbe, is_animated
from ..probe.selection import Selection
from ..properties.output_settings import FlashSettings, OutputSettings
from ..properties.record import unpack_channels
from ..properties.scene_settings import TIME_SCALE_PATH, shows_render_detail, time_scale, upright
from ..properties.settings import PATH_SETTINGS, settings_of
from ..properties.sound_path import file_name
from ..properties.used_settings import used_settings
from ..shapes.choice import is_solid
from ..sight.subjects import shown_parts
from .fingerprints import Fingerprints, of_animation
from .force_inputs import ForceInputs

#: The parts of a bake's inputs, as the panel names them.
PARTS = {
    "settings": phrase("its settings"),
    "shape": phrase("its settings"),
    "outputs": phrase("its effects"),
    "flash": phrase("its effects"),
    "scene": phrase("the scene's settings"),
    "body": phrase("its place or shape"),
    "colliders": phrase("its colliders"),
    "sounds": phrase("the sounds of its colliders"),
    "forces": phrase("the force fields or gravity"),
    "locked": phrase("the locked bodies"),
    "targets": phrase("its pins"),
    "subject": phrase("its subject"),
    "timing": phrase("the timing of its keys"),
    "company": phrase("the bodies baked with it"),
}
# The version of the fingerprints. Raise it when the same inputs come to give another fingerprint.
# A new part or a new setting needs no new version.
_VERSION = 2
# These are read through Blender's own list of properties, which differs between its versions.
_BY_BLENDER_VERSION = ("body", "colliders", "sounds", "forces", "locked", "targets", "subject")
# A count of bodies. In a larger company only their number is checked, since reading each would slow the panel.
# More locked bodies than this are not noted at all.
_MOST_COMPANY = 64


def scene_values(obj: Object, scene: Scene) -> dict[str, Any]:
    """Returns the scene's settings that a bake of this body depends on, by name."""
    settings, render = settings_of(obj), scene.render
    scale = of_animation(scene, TIME_SCALE_PATH) if is_keyed(scene) else time_scale(scene)
    values: dict[str, Any] = {"rate": (render.fps, render.fps_base), "time_scale": scale}
    values["render_detail"] = as_rendered = shows_render_detail(scene)
    if render.use_simplify:
        values["simplify"] = render.simplify_subdivision_render if as_rendered else render.simplify_subdivision
    if settings.use_scene_range:
        values["range"] = scene.frame_start, scene.frame_end, time_stretch(scene)
    if settings.falls() and not is_animated(scene, GRAVITY_PATHS):
        values["gravity"] = scene.use_gravity, scene.gravity[:]
    if settings.is_capsule() and not is_animated(scene, GRAVITY_PATHS):
        values["upright"] = upright(scene)
    return values


def own_values(obj: Object, scene: Scene) -> dict[str, int | None]:
    """Returns the fingerprints that are quick to take, by part: those of the body's and the scene's settings."""
    return {
        "settings": digest(used_settings(settings_of(obj), PATH_SETTINGS) | settings_of(obj).pin_values()),
        "shape": int(settings_of(obj).may_be_solid()),
        "outputs": _of_outputs(obj),
        "flash": _of_flash(obj),
        "scene": digest(scene_values(obj, scene)),
    }


def company_of(obj: Object) -> list[int] | None:
    """Returns the checksum and the count of the body's company, or None if it was baked without one."""
    return _stored(obj).get("company")


def leave_companies(bodies: Sequence[Object], scene: Scene) -> None:
    """Takes these bodies out of their companies, so that the other members do not go out of date.

    It is for bodies that are baked again, cleared or kept without the rest, and that do not meet them.
    """
    leaving = set(bodies)
    for company in {tuple(found) for obj in bodies if (found := company_of(obj))}:
        members = _members(list(company), scene)
        rest = [obj for obj in members if obj not in leaving]
        # One that has been deleted is still missed.
        count = min(company[1], len(rest)) + max(company[1] - len(members), 0)
        for obj in rest:
            _put(obj, _stored(obj) | {"company": (company[0], count)})


def _members(company: list[int], scene: Scene) -> list[Object]:
    """Returns the scene's bodies whose last bake has this company. That includes duplicates."""
    mark = json.dumps({"company": company})[1:]
    candidates = (obj for obj in scene.objects if obj.is_property_set("carom"))
    return [obj for obj in candidates if settings_of(obj).last_bake.inputs_json.endswith(mark)]


def needs_fingerprints(obj: Object) -> bool:
    """Whether it has a bake whose fingerprints are of an older version, or from another version of Blender."""
    if not (obj.is_property_set("carom") and settings_of(obj).last_bake.is_readable()):
        return False
    if not (noted := _stored(obj)):
        return False
    return bool(noted.get("version", 1) < _VERSION or (noted["version"] == _VERSION and not _is_same_blender(noted)))


def _is_same_blender(noted: dict[str, Any]) -> bool:
    return tuple(noted["blender"]) == bpy.app.version[:2]


class Inputs:
    """Takes and stores the fingerprints of bakes' inputs, and compares them with the scene.

    It caches what it has read, so make a new one after the scene changes.
    """

    def __init__(self, scene: Scene, view_layer: ViewLayer, prints: Fingerprints | None = None) -> None:
        self._scene, self._prints = scene, prints or Fingerprints()
        self._selection, self._view_layer = Selection(view_layer, [], None), view_layer
        self._as_rendered, self._forces = shows_render_detail(scene), ForceInputs(scene, view_layer, self._prints)
        self._colliders: dict[object, int | None] = {}
        self._sounds: dict[object, int] = {}
        self._locked: dict[int, list[int] | None] = {}
        self._may_read_edits = False
        self._unkeyed: set[Object] = set()

    def note(
        self, shots: Sequence[LaunchedShot], company: set[LaunchedShot], timed: set[Object], unkeyed: set[Object]
    ) -> None:
        """Stores the fingerprints of bakes that have been written.

        `company` are those that could meet another, and `timed` those that could meet something else that moves.
        The `unkeyed` have no keys of the artist's on their baked channels, which saves reading those back.
        """
        self._unkeyed = unkeyed
        timed = timed | {shot.obj for shot in company}
        self._store({shot.obj: tuple(shot.paths) for shot in shots}, [[shot.obj for shot in company]], timed)

    def adopt(self, bodies: Sequence[Object]) -> None:
        """Renews the fingerprints that cannot be compared, on the assumption that the bakes fit the scene as it is."""
        for obj in filter(_comparable, bodies):
            now, noted = self._fingerprints_of(obj, _baked_paths(obj)), _comparable(obj)
            # A bake that felt no forces cannot fit a scene that has some.
            now["forces"] = noted.get("forces", 0) and now["forces"]
            noted |= {part: now[part] for part in _BY_BLENDER_VERSION if part in now} | {"blender": bpy.app.version[:2]}
            _put(obj, noted)
        bodies = [obj for obj in bodies if not _comparable(obj)]
        companies: dict[tuple[int, ...], list[Object]] = {}
        for obj in bodies:
            if company := company_of(obj):
                companies.setdefault(tuple(company), []).append(obj)
        timed, probe = {obj for members in companies.values() for obj in members}, AnimationProbe()
        timed.update(obj for obj in bodies if any(map(probe.changes, self._colliders_of(obj) or ())))
        self._store({obj: _baked_paths(obj) for obj in bodies}, list(companies.values()), timed)

    def _store(self, baked: dict[Object, tuple[str, ...]], companies: list[list[Object]], timed: set[Object]) -> None:
        """Takes and stores the fingerprints of the bodies in `baked`, which maps each to its baked data paths."""
        self._may_read_edits = True
        inputs = {obj: self._fingerprints_of(obj, paths) for obj, paths in baked.items()}
        marks = [(digest(sorted((obj.name, digest(inputs[obj])) for obj in each)), len(each)) for each in companies]
        company = {obj: mark for members, mark in zip(companies, marks, strict=True) for obj in members}
        for obj, own in inputs.items():
            own |= {"version": _VERSION, "blender": bpy.app.version[:2]} | ({"timing": True} if obj in timed else {})
            own |= {"company": company[obj]} if obj in company else {}
            _put(obj, own)

    def changes(self, obj: Object) -> list[str]:
        """Returns the parts of a body's inputs that have changed since its last bake, as keys of `PARTS`."""
        changed = self._own_changes(obj)
        company = _comparable(obj).get("company")
        return [*changed, "company"] if company and self._company_changed(obj, company) else changed

    def _own_changes(self, obj: Object) -> list[str]:
        """Returns the changed parts, leaving out the company. A locked body has none."""
        if not (noted := _comparable(obj)) or settings_of(obj).locked:
            return []
        now, own = self._fingerprints_of(obj, _baked_paths(obj)), OwnAnimation(obj)
        # A bake that has no note of forces, or of its colliders' sounds, was made without any.
        noted = {"forces": 0, "sounds": 0} | noted
        if not _is_same_blender(noted):
            now |= dict.fromkeys(_BY_BLENDER_VERSION)
        # To lock one more body changes nothing that has been baked.
        if (locked := now["locked"]) is not None and set(noted.get("locked") or ()) <= set(locked):
            del now["locked"]
        changed = [part for part, value in now.items() if None not in (value, noted.get(part)) and value != noted[part]]
        if "sounds" in changed and not {"colliders", "targets"}.isdisjoint(changed):
            changed.remove("sounds")  # its fingerprint follows theirs
        if "shape" in changed and ("settings" in changed or self._keeps_its_shape(obj)):
            changed.remove("shape")
        if "location" in own.baked:
            if (
                "body" not in changed
                and Start(obj, own, own.baked["location"].start, shown_frame(self._scene)).is_moved
            ):
                changed.append("body")
            if noted.get("timing") and own.is_retimed():
                changed.append("timing")
        return changed

    def _keeps_its_shape(self, obj: Object) -> bool:
        """Whether it is still a solid, or still none. For a ball, Automatic and Sphere are the same."""
        return is_solid(obj, self._view_layer.depsgraph) == bool(settings_of(obj).last_bake.reach)

    def _company_changed(self, obj: Object, company: list[int]) -> bool:
        """Whether another member of its company is gone, or has changed in a way that affects its path."""
        members = _members(company, self._scene)
        if len(members) < company[1]:
            return True
        others = [other for other in members if other != obj] if len(members) <= _MOST_COMPANY else []
        parts_of_motion = {"settings", "shape", "body", "colliders", "forces", "locked", "targets", "timing"}
        changed = sum(not parts_of_motion.isdisjoint(self._own_changes(other)) for other in others)
        # Any more than were baked are duplicates.
        return changed > len(members) - company[1]

    def _fingerprints_of(self, obj: Object, baked: tuple[str, ...]) -> dict[str, Any]:
        """Returns the body's fingerprints as the scene is now, by part. A part is None if it cannot be known."""
        has_shape = settings_of(obj).is_fitted()
        is_known = not has_shape or self._can_read([obj])
        has_keys = obj not in self._unkeyed
        return (
            own_values(obj, self._scene)
            | {
                "body": self._prints.of_body(obj, baked, has_shape, self._as_rendered, has_keys) if is_known else None,
                "colliders": self._of_colliders(obj),
                "sounds": self._of_sounds(obj) if settings_of(obj).use_sound else None,
                "forces": self._forces.of_body(obj) if self._can_read(self._forces.shaped(obj)) else None,
                "locked": self._of_locked(settings_of(obj).layers()),
                "targets": self._of_targets(settings_of(obj).pin_targets()),
            }
            | ({"subject": self._of_subject(settings_of(obj).sight_subject)} if settings_of(obj).watches() else {})
        )

    def _can_read(self, objects: Sequence[Object]) -> bool:
        """Whether these objects' meshes can be read.

        It takes in their Edit Mode edits, where that is allowed. Those show only in a copy, which a panel may not make.
        """
        edited = [obj for obj in objects if obj.mode == "EDIT"]
        for obj in edited if self._may_read_edits else ():
            self._prints.read_edits(obj)
        return self._may_read_edits or not edited

    def _colliders_of(self, obj: Object) -> list[Object] | None:
        """Returns the colliders that a bake would use if nothing else were selected, or None if it would refuse."""
        try:
            return self._selection.colliders_of(obj)
        except RefusalError:
            return None

    def _of_colliders(self, obj: Object) -> int | None:
        """Returns one fingerprint for all the body's colliders: 0 if one is deleted, None if one cannot be read."""
        settings = settings_of(obj)
        key = _collider_choice(obj)
        if key not in self._colliders:
            if (colliders := self._colliders_of(obj)) is None:
                return 0
            if settings.collider_source == "VISIBLE":
                # These come and go with the frame.
                paths = ("hide_viewport",), ("hide_render",)
                colliders = [c for c in colliders if [is_animated(c, path) for path in paths] != [True, False]]
            smooth = "normals" in used_settings(settings, ["normals"])
            prints = (self._prints.of_collider(each, self._as_rendered, smooth) for each in colliders)
            self._colliders[key] = digest(sorted(prints)) if self._can_read(colliders) else None
        return self._colliders[key]

    def _of_sounds(self, obj: Object) -> int | None:
        """Returns one fingerprint for the sounds of all that the body may strike, or None if that cannot be read."""
        targets = [each for each in settings_of(obj).pin_targets() if each and not settings_of(each).enabled]
        if (key := (_collider_choice(obj), *targets)) not in self._sounds:
            if not self._can_read(surfaces := [*(self._colliders_of(obj) or ()), *targets]):
                return None
            prints = sorted(filter(None, (self._prints.of_sound(each, self._as_rendered) for each in surfaces)))
            self._sounds[key] = digest(prints) if prints else 0
        return self._sounds[key]

    def _of_targets(self, targets: list[Object | None]) -> int | None:
        """Returns one fingerprint for the targets of a body's pins, or None if it has none or one cannot be read.

        A target that is a body is left out, since each bake changes its keys.
        """
        others = [each for each in targets if each and not self._selection.is_deleted(each)]
        others = [each for each in others if settings_of(each).locked or not settings_of(each).enabled]
        if not targets or not self._can_read(others):
            return None
        return digest([self._prints.of_collider(each, self._as_rendered, False) for each in others])

    def _of_subject(self, subject: Object) -> int | None:
        """Returns one fingerprint for a camera's subject: 0 if it is deleted, None if it cannot be read."""
        if self._selection.is_deleted(subject):
            return 0
        parts = [subject, *shown_parts(subject)]
        prints = (self._prints.of_collider(each, self._as_rendered, False) for each in parts)
        return digest(sorted(prints)) if self._can_read(parts) else None

    def _of_locked(self, layers: int) -> list[int] | None:
        """Returns a fingerprint for each locked body on these layers.

        Returns None if one cannot be read, or if there are too many to note on every body.
        """
        if layers not in self._locked:
            locked = [other for other in self._selection.obstacles if layers & settings_of(other).layers()]
            prints = (self._prints.of_locked(each, self._as_rendered) for each in locked)
            self._locked[layers] = sorted(prints) if len(locked) <= _MOST_COMPANY and self._can_read(locked) else None
        return self._locked[layers]


def _collider_choice(obj: Object) -> tuple[object, ...]:
    """Returns a value that is equal for bodies that have the same colliders, and read them alike."""
    settings = settings_of(obj)
    choice = settings.collider_source, settings.collider_collection, settings.remembered(), settings.normals
    return (*choice, settings.pinned_colliders(), settings.holders()) if settings.pins else choice


def _baked_paths(obj: Object) -> tuple[str, ...]:
    return tuple(unpack_channels(settings_of(obj).last_bake.channels_json))


def _stored(obj: Object) -> dict[str, Any]:
    stored: dict[str, Any] = json.loads(settings_of(obj).last_bake.inputs_json or "{}")
    return stored


def _put(obj: Object, fingerprints: dict[str, Any]) -> None:
    """Stores a body's fingerprints. The company comes last, where `_members` looks for it."""
    ordered = sorted(fingerprints.items(), key=lambda item: item[0] == "company")
    settings_of(obj).last_bake.inputs_json = json.dumps(dict(ordered))


def _comparable(obj: Object) -> dict[str, Any]:
    """Returns the body's stored fingerprints, or an empty dictionary if they are of another version."""
    return stored if (stored := _stored(obj)).get("version") == _VERSION else {}


def _of_outputs(obj: Object) -> int:
    """Returns the fingerprint of the body's Impacts settings, without those of the flash."""
    # The flash can be made without a bake, and has a part of its own.
    values = used_settings(settings_of(obj), (name for name in OutputSettings.__annotations__ if name != "sound"))
    if not settings_of(obj).use_pulse:
        values.pop("pulse_length", None)
    if "sound_path" in values:
        values["sound_path"] = file_name(values["sound_path"])
    return digest(values)


def _of_flash(obj: Object) -> int:
    settings = settings_of(obj)
    return digest(used_settings(settings, (*FlashSettings.__annotations__, "pulse_length") * settings.use_flash))


def note_flash(obj: Object) -> None:
    """Renews the stored fingerprint of the body's flash, after that has been made without a bake."""
    if noted := _comparable(obj):
        _put(obj, noted | {"flash": _of_flash(obj)})
