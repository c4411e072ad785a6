"""The fingerprint of the force fields and the keyed gravity that a body feels."""

from functools import cached_property

from bpy.types import Object, Scene, ViewLayer

from ..base.plain_values import digest
from ..fields.finding import GRAVITY_PATHS, WEIGHTS_PATH, FoundFields, feels_fields, weight_of
from ..fields.states import FIELD_SETTINGS
from ..probe.animation_probe import is_animated
from ..probe.dependencies import influences
from ..properties.settings import settings_of
from .fingerprints import Fingerprints


class ForceInputs:
    """Looks at the scene once for many bodies, so make a new one after the scene changes."""

    def __init__(self, scene: Scene, view_layer: ViewLayer, prints: Fingerprints) -> None:
        self._scene, self._view_layer, self._prints = scene, view_layer, prints

    def of_body(self, obj: Object) -> int:
        """Returns the fingerprint of all that acts on this body. It is 0 if that is only a constant gravity."""
        settings = settings_of(obj)
        fields = [number for number, sources in self._fields if obj not in sources] if feels_fields(settings) else []
        gravity = self._gravity if settings.falls() else 0
        return digest((sorted(fields), fields and settings.mass, gravity)) if fields or gravity else 0

    def of_scene(self) -> int:
        """Returns the fingerprint of all that could act on any body."""
        return digest(([number for number, _ in self._fields], self._gravity))

    @cached_property
    def _fields(self) -> list[tuple[int, set[Object]]]:
        """Each field's fingerprint, and the objects that move it."""
        scene, prints = self._scene, self._prints
        keyed = is_animated(scene, (WEIGHTS_PATH,)) and prints.of_keyed(scene, (WEIGHTS_PATH,))
        found = []
        for obj in FoundFields(scene, self._view_layer).acting:
            field = obj.field
            assert field
            weight = keyed or is_animated(obj, ("field.type",)) or weight_of(field.type, scene)
            found.append((digest((prints.of_field(obj, FIELD_SETTINGS), weight)), influences(obj)))
        return found

    @cached_property
    def _gravity(self) -> int:
        """A gravity that is not animated counts among the scene's settings."""
        scene = self._scene
        return self._prints.of_keyed(scene, GRAVITY_PATHS, GRAVITY_PATHS) if is_animated(scene, GRAVITY_PATHS) else 0
