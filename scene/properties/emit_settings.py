"""The part of `Object.carom` that says what `carom.emit` makes, and what an emission leaves on its objects."""

import math
from typing import Any

from bpy.props import BoolProperty, FloatProperty, IntProperty, PointerProperty, StringProperty
from bpy.types import Object, PropertyGroup

from ..base.limits import MOST_FRAMES
from .record import STORED


def _is_another_body(settings: Any, obj: Any) -> bool:
    return bool(obj != settings.id_data and obj.is_property_set("carom") and obj.carom.enabled)


class EmitSettings:
    """The settings of Emit, mixed into `BodySettings`."""

    emit_count: IntProperty(
        name="Count", description="How many bodies to emit, or to fill with", default=50, min=1, soft_max=1000, **STORED
    )
    emit_spread: FloatProperty(
        name="Spread",
        description="The greatest angle between a body's launch and Direction. At 180 degrees they fly off all round",
        default=math.radians(30.0),
        min=0.0,
        max=math.pi,
        step=100,
        subtype="ANGLE",
        **STORED,
    )
    emit_seed: IntProperty(
        name="Seed", description="Another seed gives other launches, or another heap", min=0, **STORED
    )
    emit_speed_variation: FloatProperty(
        name="Vary Speed",
        description="The greatest share by which a body is faster or slower than Speed",
        min=0.0,
        max=1.0,
        subtype="FACTOR",
        **STORED,
    )
    emit_size: FloatProperty(
        name="Size (×)",
        description="The size of the bodies, as a multiple of the source's",
        default=1.0,
        min=1e-4,
        soft_min=0.01,
        soft_max=10.0,
        step=1,
        precision=3,
        **STORED,
    )
    emit_size_variation: FloatProperty(
        name="Vary Size",
        description="The greatest share by which a body is larger or smaller than Size",
        min=0.0,
        max=0.95,
        subtype="FACTOR",
        **STORED,
    )
    emit_launch_frames: IntProperty(
        name="Launch Frames",
        description="Over how many frames the launches are spread. At 1, all start on the source's first frame",
        default=1,
        min=1,
        max=MOST_FRAMES,
        soft_max=250,
        **STORED,
    )
    emit_subframes: BoolProperty(
        name="Launch Between Frames",
        description="Launch at any time within the Launch Frames. "
        "That makes a steady stream, and not a puff on each frame",
        **STORED,
    )
    emit_lifetime: IntProperty(
        name="Lifetime (frames)",
        description="How long each body lasts. At 0 it lasts to the end of the source's range, which none outlives",
        min=0,
        max=MOST_FRAMES,
        soft_max=250,
        **STORED,
    )
    emit_lifetime_variation: FloatProperty(
        name="Vary Lifetime",
        description="The greatest share by which a body lasts longer or shorter than Lifetime",
        min=0.0,
        max=1.0,
        subtype="FACTOR",
        **STORED,
    )
    emit_shrink: FloatProperty(
        name="Shrink",
        description="The share of its size that an instance loses by its end, like a spark that burns away",
        min=0.0,
        max=1.0,
        subtype="FACTOR",
        **STORED,
    )
    emit_striker: PointerProperty(
        name="From Impacts Of",
        description="Throw the bodies from each place where this baked body hits something. Harder hits throw more",
        type=Object,
        poll=_is_another_body,
        **STORED,
    )
    emit_from_faces: BoolProperty(
        name="Launch from Faces",
        description="Launch from all over the faces of a mesh, and not from the source's place",
        **STORED,
    )
    emit_surface: PointerProperty(
        name="Faces Of",
        description="The object whose faces the bodies start on. Without one, the source's own",
        type=Object,
        **STORED,
    )
    emit_along_normals: BoolProperty(
        name="Launch Along Normals",
        description="Launch each body away from its face or impact. "
        "When off, it goes along the source's Direction, or the way that the striking body flies off",
        default=True,
        **STORED,
    )
    emit_collide: BoolProperty(
        name="Collide with Each Other", description="The bodies meet each other, which takes longer to bake", **STORED
    )
    emit_hide: BoolProperty(
        name="Hide Outside Lifetime",
        description="Hide each body before its launch and after its end",
        default=True,
        **STORED,
    )
    emit_instances: BoolProperty(
        name="Make Instances",
        description="Make one object that shows all the bodies through geometry nodes. It is far lighter than "
        "thousands of objects, but its bodies cannot be edited and have no events",
        **STORED,
    )
    emit_bake: BoolProperty(
        name="Bake at Once",
        description="Bake the new objects at once. Instances are always baked",
        default=True,
        **STORED,
    )


class EmissionRecord(PropertyGroup):
    """The emitted objects point to their source and not the other way, so a duplicate of the source has none."""

    format_version: IntProperty(description="0 when it is no source and was not emitted", **STORED)
    has_emitted: BoolProperty(description="It, or the object that it is a duplicate of, is a source", **STORED)
    source: PointerProperty(name="Source", description="The object that emitted it", type=Object, **STORED)
    given_name: StringProperty(description="Its name when it was emitted, which tells it from duplicates", **STORED)
    instance_count: IntProperty(description="How many bodies it shows, if it is the object of instances", **STORED)
    instance_radius: FloatProperty(description="The radius of the largest of those bodies", **STORED)


class Emitting:
    """The emission record, mixed into `BodySettings`. It is no part of `EmitSettings`, since those are copied."""

    emission: PointerProperty(
        type=EmissionRecord, description="What it has emitted, or was emitted by. It is not for editing", **STORED
    )

    def emitted_by(self: Any) -> Any:
        """Returns the source that emitted the body, or that emitted its original if it is a duplicate, or None."""
        return self.emission.source if self.is_property_set("emission") else None
