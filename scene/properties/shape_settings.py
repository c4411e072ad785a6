"""The part of `Object.carom` that says which shape stands for the body."""

from typing import Any

from bpy.props import EnumProperty, FloatProperty

from .record import STORED

#: The modes in which a body can be a capsule.
CAPSULE_MODES = frozenset({"SLIDE", "FOLLOW"})


class ShapeSettings:
    """The settings of a body's shape besides its radius, mixed into `BodySettings`."""

    shape: EnumProperty(
        name="Shape",
        description="What stands for the object when it meets things",
        items=[
            ("AUTO", "Automatic", "A sphere", 0),
            ("SPHERE", "Sphere", "A sphere, as for a ball or a camera", 1),
            ("CAPSULE", "Capsule", "For Slide and Follow: an upright capsule, as for a figure", 2),
        ],
        default="AUTO",
        **STORED,
    )
    height: FloatProperty(
        name="Height",
        description="The whole height of the capsule. It is used if Automatic Radius is off or finds nothing to fit",
        default=1.75,
        min=0.0,
        soft_max=10.0,
        precision=3,
        subtype="DISTANCE",
        **STORED,
    )

    def is_capsule(self: Any) -> bool:
        """Whether it is a capsule. In Reflect and Roll a body is a sphere, whatever Shape says."""
        return bool(self.shape == "CAPSULE" and self.mode in CAPSULE_MODES)

    def is_fitted(self: Any) -> bool:
        """Whether its geometry has a say in its shape. It always tells a capsule where its feet are."""
        return bool(self.use_auto_radius or self.is_capsule())
