"""The parts of `Object.carom` for Fill and Colour by Ending, and what a colouring leaves on its objects."""

from typing import Any

from bpy.props import BoolProperty, EnumProperty, FloatProperty, FloatVectorProperty, PointerProperty, StringProperty
from bpy.types import Image, PropertyGroup

from .record import STORED


class FillSettings:
    """The settings that Fill has besides those of Emit, mixed into `BodySettings`."""

    fill_by: EnumProperty(
        name="Fill By",
        description="What decides how many balls there are",
        items=[
            ("LEVEL", "Level", "As many balls as reach Level", 0),
            ("COUNT", "Count", "Exactly Count balls", 1),
        ],
        default="LEVEL",
        **STORED,
    )
    fill_level: FloatProperty(
        name="Level",
        description="How high the balls lie, as a share of the container's depth. At 1 they reach its brim",
        default=0.75,
        min=0.0,
        max=1.0,
        subtype="FACTOR",
        **STORED,
    )


class PictureSettings:
    """The settings of Colour by Ending, mixed into `BodySettings` and `ColouringRecord`."""

    picture_image: PointerProperty(
        name="Image", description="The picture that the bodies form where they end", type=Image, **STORED
    )
    picture_projection: EnumProperty(
        name="Projection",
        description="From where the picture is seen",
        items=[
            ("AUTO", "Automatic", "From the front, unless the heap is clearly larger from the side or the top", 0),
            ("FRONT", "Front", "Flat on to the heap, as the front view shows it", 1),
            ("SIDE", "Side", "Flat on to the heap, as the right view shows it", 2),
            ("TOP", "Top", "Flat on to the heap, as the top view shows it", 3),
            ("CAMERA", "Camera", "Through the scene's camera at the ending, over its whole frame", 4),
        ],
        default="AUTO",
        **STORED,
    )
    picture_fit: EnumProperty(
        name="Framing",
        description="What happens if the image has other proportions than the heap, or than the camera's frame",
        items=[
            ("FIT", "Fit", "Show all of it, in its own proportions. Bodies beyond it get the colour of its edge", 0),
            ("CROP", "Crop", "Keep its proportions, and cut off what is left over", 1),
            ("STRETCH", "Stretch", "Show the whole image, in the proportions of the heap or the camera's frame", 2),
        ],
        default="FIT",
        **STORED,
    )


class ColouringRecord(PictureSettings, PropertyGroup):
    """The settings that an object was last coloured with, so that a new bake or emission can use them again."""

    token: StringProperty(description="The bodies that form one picture have the same", **STORED)
    is_for_emission: BoolProperty(description="It is a source, and each emission of it is coloured", **STORED)
    own_color: FloatVectorProperty(description="The object's colour before", size=4, **STORED)

    def keep_settings(self, picture: Any) -> None:
        """Stores the `PictureSettings` of a body, or of another record."""
        for name in PictureSettings.__annotations__:
            setattr(self, name, getattr(picture, name))

    def forget(self) -> None:
        self.picture_image = None
        for name in (*PictureSettings.__annotations__, *ColouringRecord.__annotations__):
            self.property_unset(name)


class Colouring:
    """The colouring record, mixed into `BodySettings`. It is no part of `PictureSettings`, since those are copied."""

    colouring: PointerProperty(
        type=ColouringRecord, description="How it has been coloured by its ending. It is not for editing", **STORED
    )
