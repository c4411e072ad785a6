"""The operators `carom.colour_by_ending` and `carom.remove_colours`."""

from typing import Any

from bpy.props import StringProperty
from bpy.types import Object

from ...scene.base.interrupts import interrupts_deferred
from ...scene.base.language import CONTEXT, say
from ...scene.base.messages import RefusalError, counted
from ...scene.emit.colour_by_ending import colour_by_ending, remove_colours
from ...scene.properties.heap_settings import PictureSettings
from ...scene.properties.settings import settings_of
from ..emit import OnEmission, argument_like
from ..job import is_free_to_work

# The arguments that are copies of settings, with those settings' names.
_SETTINGS = {"projection": "picture_projection", "fit": "picture_fit"}


class _OnColours(OnEmission):
    @classmethod
    def poll(cls, context: Any) -> bool:
        cls.poll_message_set(say("Make a baked body or the source of an emission active, in Object Mode"))
        return bool(context.active_object and context.mode == "OBJECT" and is_free_to_work())


class CAROM_OT_colour_by_ending(_OnColours):
    """Give each selected or emitted body the colour of the image where it ends, so that together they form it"""

    bl_idname = "carom.colour_by_ending"
    bl_label = "Colour by Ending"

    image: StringProperty(
        name="Image",
        description="The name of the image that the bodies form",
        options={"SKIP_SAVE", "HIDDEN"},
        translation_context=CONTEXT,
    )
    projection: argument_like(PictureSettings, "picture_projection")
    fit: argument_like(PictureSettings, "picture_fit")

    def act(self, context: Any, source: Object) -> str:
        arguments: Any = self.properties
        given = {full: getattr(arguments, name) for name, full in _SETTINGS.items() if arguments.is_property_set(name)}
        if arguments.image:
            given["picture_image"] = context.blend_data.images.get(arguments.image)
            if given["picture_image"] is None:
                raise RefusalError(
                    say(
                        '"{name}" cannot take its colours from "{image}": no image has that name. Give another',
                        name=source.name,
                        image=arguments.image,
                    )
                )
        with interrupts_deferred():
            selected, active = context.selected_objects, context.active_object
            coloured = colour_by_ending(context.scene, context.view_layer, selected, active, given)
        # For the Adjust Last Operation panel.
        for name, full in _SETTINGS.items():
            setattr(arguments, name, getattr(settings_of(source), full))
        for warning in coloured.warnings:
            self.report({"WARNING"}, warning)
        bodies = counted(coloured.bodies, "body", "bodies")
        return say('Coloured {bodies} by "{image}"', bodies=bodies, image=coloured.image)


class CAROM_OT_remove_colours(_OnColours):
    """Give the selected or emitted bodies their own colours and materials back"""

    bl_idname = "carom.remove_colours"
    bl_label = "Remove Colours"

    def act(self, context: Any, source: Object) -> str:
        with interrupts_deferred():
            remove_colours(context.selected_objects, context.active_object)
        return say("Removed the colours")
