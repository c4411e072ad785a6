"""A custom property that a bake adds to a body and keys, and that it takes back without loss to the artist."""

from typing import Any, NamedTuple

from ..animation.actions import curves_for, played_curves
from ..animation.effect_keys import is_generated, remove_keys, set_keys
from ..animation.key_tables import KeyTable
from ..animation.timeline import Timeline
from ..base.language import say
from ..base.messages import RefusalError
from ..probe.animation_probe import live_drivers
from ..properties.record import Made


class KeyedProperty(NamedTuple):
    """One such property."""

    name: str
    field: str  # of `Made`, which says that a bake has keyed it. The value from before is in "own_" and this
    switch: str  # the label of its setting
    look: dict[str, Any]  # its limits and its tooltip

    @property
    def path(self) -> str:
        return f'["{self.name}"]'

    def check(self, obj: Any, made: Made) -> None:
        """Refuses a body on which the property is the artist's animation, is no float, or cannot be added."""
        curves = () if getattr(made, self.field) else played_curves(obj)
        is_keyed = any(curve.data_path == self.path and not is_generated(curve) for curve in curves)
        is_driven = any(driver.data_path == self.path for driver in live_drivers(obj))
        if is_keyed or is_driven or not isinstance(obj.get(self.name, 0.0), float):
            raise RefusalError(
                say(
                    '"{name}" has a custom property "{limit}" of its own, which is animated or is no float. '
                    "Rename it, or switch off {label}",
                    name=obj.name,
                    limit=self.name,
                    label=say(self.switch),
                )
            )
        if obj.override_library and self.name not in obj.override_library.reference:
            raise RefusalError(
                say(
                    '"{name}" is a library override, which cannot keep a new property. '
                    'Give it a float "{limit}" in its library, or switch off {label}',
                    name=obj.name,
                    limit=self.name,
                    label=say(self.switch),
                )
            )

    def write(self, obj: Any, keys: KeyTable, made: Made, timeline: Timeline) -> list[float]:
        """Adds the property to a body, and keys it. Returns the frames of the artist's keys that it has put aside."""
        if not getattr(made, self.field):
            self._note(made, True, obj.get(self.name))
        if self.name not in obj:
            obj[self.name] = 0.0
            obj.id_properties_ui(self.name).update(**self.look)
            obj.property_overridable_library_set(self.path, True)
            # Until the evaluated object has the property too, Blender plays no keys on it.
            obj.update_tag()
        return set_keys(obj, self.path, keys, timeline)

    def remove(self, obj: Any, made: Made, timeline: Timeline) -> None:
        """Removes its keys, and puts the property back as it was before the bake."""
        if not getattr(made, self.field):
            return
        remove_keys(obj, self.path, timeline)
        if (own := getattr(made, f"own_{self.field}")) is not None:
            obj[self.name] = own
        elif not curves_for(obj, self.path):
            obj.pop(self.name, None)
        self._note(made, False, None)
        obj.update_tag()

    def _note(self, made: Made, is_keyed: bool, own: float | None) -> None:
        vars(made).update({self.field: is_keyed, f"own_{self.field}": own})
