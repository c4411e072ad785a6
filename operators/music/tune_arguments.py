"""The arguments that the operators which play a tune share."""

from collections.abc import Mapping
from typing import Any, ClassVar

from ...scene.properties.settings import settings_of
from ...scene.properties.tune_settings import TuneSettings
from ..emit import argument_like

_SETTINGS = {name.removeprefix("tune_"): name for name in TuneSettings.__annotations__}


class TuneArguments:
    """Gives an operator an argument for each tune setting, without its prefix. Mix it in before the operator's base."""

    #: The operator's further arguments, each with the body's setting that it is a copy of.
    own_settings: ClassVar[Mapping[str, str]] = {}

    def given_settings(self: Any) -> dict[str, Any]:
        """Returns the arguments that were given, by the names of their settings. A file implies the source MIDI."""
        arguments, names = self.properties, {**_SETTINGS, **self.own_settings}
        given = {full: getattr(arguments, name) for name, full in names.items() if arguments.is_property_set(name)}
        if given.get("tune_filepath"):
            given.setdefault("tune_source", "MIDI")
        return given

    def show_settings(self: Any, body: Any) -> None:
        """Sets every argument to the body's setting, for the Adjust Last Operation panel."""
        for name, full in {**_SETTINGS, **self.own_settings}.items():
            setattr(self.properties, name, getattr(settings_of(body), full))


TuneArguments.__annotations__ = {name: argument_like(TuneSettings, full) for name, full in _SETTINGS.items()}
