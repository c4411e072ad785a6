"""The fingerprint of the force fields and the keyed gravity that a body feels."""

from functools import cached_property

from bpy.types import Object, Scene, ViewLayer

from ...physics.fields.laws import LAWS
from ..base.plain_values import digest
from ..fields.finding import GRAVITY_PATHS, FoundFields, feels_fields, field_weights, weight_path
from ..fields.states import FIELD_SETTINGS
from ..probe.animation_probe import is_animated
from ..probe.dependencies import influences
from ..properties.settings import settings_of
from .fingerprints import Fingerprints, of_property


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

    def shaped(self, obj: Object) -> list[Object]:
        """Returns the objects whose meshes go into `of_body`."""
        return self._meshes if feels_fields(settings_of(obj)) else []

    def of_scene(self) -> int:
        """Returns the fingerprint of all that could act on any body."""
        return digest(([number for number, _ in self._fields], self._gravity))

    @cached_property
    def _acting(self) -> dict[Object, set[Object]]:
        """Each field, and the objects that move it."""
        return {obj: influences(obj) for obj in FoundFields(self._scene, self._view_layer).acting}

    @cached_property
    def _meshes(self) -> list[Object]:
        return [source for sources in self._acting.values() for source in sources if source.data]

    @cached_property
    def _fields(self) -> list[tuple[int, set[Object]]]:
        """Each field's fingerprint, and the objects that move it."""
        found = []
        for obj, sources in self._acting.items():
            field = obj.field
            assert field
            kinds = LAWS if is_animated(obj, ("field.type",)) else (field.type,)
            weights = [self._of_weight(kind) for kind in ("ALL", *kinds)]
            found.append((digest((self._prints.of_field(obj, FIELD_SETTINGS), weights)), sources))
        return found

    def _of_weight(self, kind: str) -> float:
        """Without a Rigid Body World each weight is 1, so that adding one changes nothing."""
        scene, path = self._scene, weight_path(kind)
        if not field_weights(scene):
            return 1.0
        return of_property(scene, path) if is_animated(scene, (path,)) else float(scene.path_resolve(path))

    @cached_property
    def _gravity(self) -> int:
        """A gravity that is not animated counts among the scene's settings."""
        scene = self._scene
        return digest([of_property(scene, path) for path in GRAVITY_PATHS]) if is_animated(scene, GRAVITY_PATHS) else 0
