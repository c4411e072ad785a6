"""`Object.carom`: a body's settings. A .blend stores these names and the enums' numbers.

Blender never frees these classes. A global name `bpy` within their reach crashes the 4.2 wheel at exit.
"""

import math
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from bpy.props import (
    BoolProperty,
    BoolVectorProperty,
    CollectionProperty,
    EnumProperty,
    FloatProperty,
    FloatVectorProperty,
    IntProperty,
    PointerProperty,
    StringProperty,
)
from bpy.types import Collection, Object, PropertyGroup

from ..base.language import CONTEXT
from ..base.limits import LAST_FRAME
from .aim_settings import AimSettings
from .ball_settings import BallSettings
from .emit_settings import EmitSettings, Emitting
from .events import Event
from .follow_settings import FollowSettings
from .heap_settings import Colouring, FillSettings, PictureSettings
from .joint_fields import JointFields
from .output_settings import FlashSettings, OutputSettings
from .pin_settings import SOLVE_SETTINGS, PinSettings
from .record import STORED, BakeRecord
from .shape_settings import ShapeSettings
from .throw_settings import ThrowSettings
from .track_settings import TrackSettings
from .tune_settings import TuneSettings

# The number of collision layers, as many as Blender's rigid bodies have. A .blend stores an array of this size.
_LAYERS = 20
_AXES = [("X", "X", "", 0), ("Y", "Y", "", 1), ("Z", "Z", "", 2)]
_NEGATIVE_AXES = [("NEGATIVE_X", "-X", "", 3), ("NEGATIVE_Y", "-Y", "", 4), ("NEGATIVE_Z", "-Z", "", 5)]


class RememberedCollider(PropertyGroup):
    # `name` outlives the object, so that a message can say which one was deleted.
    name: StringProperty(**STORED)
    object: PointerProperty(type=Object, **STORED)
    is_forgotten: BoolProperty(description="A library override cannot remove this entry of its library", **STORED)


class BodySettings(
    AimSettings,
    BallSettings,
    ShapeSettings,
    JointFields,
    FollowSettings,
    PinSettings,
    OutputSettings,
    FlashSettings,
    EmitSettings,
    Emitting,
    FillSettings,
    PictureSettings,
    Colouring,
    TuneSettings,
    ThrowSettings,
    TrackSettings,
    PropertyGroup,
):
    enabled: BoolProperty(
        name="Body",
        description="Make this object a body, which Bake moves. A body and its children are never colliders",
        **STORED,
    )
    locked: BoolProperty(
        name="Lock",
        description="Keep its animation as it is: Bake and Clear leave it alone. "
        "Other bodies bounce off it, and cannot push it",
        **STORED,
    )
    mode: EnumProperty(
        name="Mode",
        description="What the body does when it meets a surface",
        items=[
            ("REFLECT", "Reflect", "Bounce off at the angle of arrival, like a bullet or a laser", 0),
            ("SLIDE", "Slide", "Follow the surface and keep heading the same way, like a character or a drone", 1),
            ("ROLL", "Roll", "Bounce, skid, roll and come to rest, like a real ball", 2),
            ("FOLLOW", "Follow", "Keep to its own animation, and slide round whatever that would clip", 3),
        ],
        default="REFLECT",
        **STORED,
    )
    use_auto_radius: BoolProperty(
        name="Automatic Radius",
        description="Fit the sphere to the object, with half of its largest side as the radius. "
        "A capsule gets its height, and half of its larger level side. "
        "An empty or an armature is fitted to its children, until you change Radius",
        default=True,
        **STORED,
    )
    radius: FloatProperty(
        name="Radius",
        description="Radius of the sphere round the object's origin, or of the capsule, in the world. "
        "It is used if Automatic Radius is off or finds nothing to fit",
        default=0.5,
        min=1e-6,
        soft_min=0.0005,
        soft_max=10.0,
        precision=4,
        subtype="DISTANCE",
        **STORED,
    )
    margin: FloatProperty(
        name="Margin",
        description="Gap that the sphere or the capsule keeps from every surface",
        min=0.0,
        soft_max=1.0,
        step=0.1,
        precision=4,
        subtype="DISTANCE",
        **STORED,
    )
    direction: FloatVectorProperty(
        name="Direction",
        description="Which way the body is launched. The length does not matter. "
        "Locked axes are left out, and the rest gets the whole speed",
        default=(1.0, 0.0, 0.0),
        precision=2,
        subtype="XYZ",
        **STORED,
    )
    direction_space: EnumProperty(
        name="Direction Axes",
        description="The axes that Direction is measured along",
        items=[
            ("WORLD", "World", "Along the world's axes", 0),
            ("LOCAL", "Local", "Along the object's own axes, so that turning it aims the shot", 1),
        ],
        default="WORLD",
        **STORED,
    )
    speed: FloatProperty(
        name="Speed",
        description="How fast the body is launched. At 0 it is simply let go",
        default=10.0,
        min=0.0,
        soft_max=1000.0,
        step=10,
        unit="VELOCITY",
        **STORED,
    )
    inherit_velocity: BoolProperty(
        name="Inherit Velocity",
        description="Add the velocity with which the object's own animation, or its parent's, arrives at the first "
        "frame",
        **STORED,
    )
    use_gravity: BoolProperty(
        name="Use Gravity",
        description="Fall under the scene's gravity. A Slide or Follow body then walks. A Roll body always falls",
        **STORED,
    )
    field_weight: FloatProperty(
        name="Force Fields (×)",
        description="How strongly the scene's force fields act on a Reflect or Roll body. "
        "At 1 they act as on a rigid body of the same Mass",
        default=1.0,
        soft_min=0.0,
        soft_max=10.0,
        **STORED,
    )
    lock_axes: BoolVectorProperty(
        name="Lock Axes",
        description="World axes along which the body never moves",
        subtype="XYZ",
        **STORED,
    )
    bounciness: FloatProperty(
        name="Bounciness",
        description="For Reflect: the share of its whole speed that is left after each impact",
        default=1.0,
        min=0.0,
        max=1.0,
        subtype="FACTOR",
        **STORED,
    )
    keep_speed: BoolProperty(
        name="Full Speed Along Walls",
        description="For Slide: go along surfaces at full speed. "
        "When off, the part of the speed that a surface blocks is lost",
        default=True,
        **STORED,
    )
    max_slope: FloatProperty(
        name="Max Slope",
        description="The steepest slope that a walking body stands on and climbs. Steeper ones are walls",
        default=math.radians(45.0),
        min=0.0,
        max=math.radians(89.0),
        subtype="ANGLE",
        **STORED,
    )
    step_height: FloatProperty(
        name="Step Height",
        description="The highest step that a walking body climbs, and the deepest that it steps down without falling. "
        "Until you set it, a capsule takes a fifth of its height, and a Follow sphere its radius",
        min=0.0,
        soft_max=1.0,
        step=1,
        precision=3,
        subtype="DISTANCE",
        **STORED,
    )
    restitution: FloatProperty(
        name="Bounciness",
        description="For Roll: the share of its speed towards a surface that comes back at an impact. "
        "Physics calls this restitution",
        default=0.6,
        min=0.0,
        max=1.0,
        subtype="FACTOR",
        **STORED,
    )
    friction: FloatProperty(
        name="Friction",
        description="How well the ball grips, at impacts and in contact. Grip turns speed into spin and back. "
        "At 0 it slides for ever",
        default=0.5,
        min=0.0,
        soft_max=2.0,
        step=1,
        **STORED,
    )
    rolling_resistance: FloatProperty(
        name="Rolling Resistance",
        description="How quickly a rolling ball slows, as a share of the gravity that presses it on the surface. "
        "It also ends spinning in place",
        default=0.01,
        min=0.0,
        soft_max=0.5,
        step=0.1,
        precision=4,
        **STORED,
    )
    drag: FloatProperty(
        name="Air Drag (1/m)",
        description="How much the air slows the ball: its deceleration over the square of its speed. "
        "A ping-pong ball has 0.13 per metre",
        min=0.0,
        soft_max=1.0,
        step=0.1,
        precision=4,
        **STORED,
    )
    spin: FloatVectorProperty(
        name="Spin (rad/s)",
        description="For Roll: the spin at launch, in radians a second about the world's axes",
        step=100,
        subtype="XYZ",
        **STORED,
    )
    spin_bounce: FloatProperty(
        name="Spin Return",
        description="The share of its skid that an impact reverses, if friction allows. "
        "This is what brings a superball back",
        min=0.0,
        max=1.0,
        subtype="FACTOR",
        **STORED,
    )
    inertia: EnumProperty(
        name="Inertia",
        description="Where the ball's mass is",
        items=[
            ("SOLID", "Solid", "All through it, like a marble", 0),
            ("HOLLOW", "Hollow", "In its skin, like a ping-pong ball. It gathers speed more slowly", 1),
            ("CUSTOM", "Custom", "As Inertia Factor says", 2),
        ],
        default="SOLID",
        **STORED,
    )
    smooth_angle: FloatProperty(
        name="Smooth Angle",
        description="Faces that meet at up to this angle count as one curve, so rolling over them costs no speed",
        default=math.radians(30.0),
        min=0.0,
        max=math.radians(60.0),
        subtype="ANGLE",
        **STORED,
    )
    key_spin: BoolProperty(
        name="Key Spin",
        description="For Roll: key the ball's rotation. When off, its path is the same and its rotation is left alone",
        default=True,
        **STORED,
    )
    normals: EnumProperty(
        name="Normals",
        description="For Reflect and Roll: which normal an impact bounces off",
        items=[
            ("FACE", "Face", "The true normal at the contact", 0),
            ("SMOOTH", "Smooth", "The collider's shading normal, so that smooth-shaded facets act as a curve", 1),
        ],
        default="FACE",
        **STORED,
    )
    max_bounces: IntProperty(
        name="Max Impacts",
        description="Stop the body at this impact. At 0 there is no limit",
        min=0,
        soft_max=100,
        **STORED,
    )
    use_scene_range: BoolProperty(
        name="Use the Scene's Range",
        description="Bake from the scene's start frame to its end frame",
        default=True,
        **STORED,
    )
    frame_start: IntProperty(
        name="Start Frame",
        description="The frame on which the body is launched, if it does not use the scene's range",
        default=1,
        min=-LAST_FRAME,
        max=LAST_FRAME,
        **STORED,
    )
    subframe: FloatProperty(
        name="Subframe",
        description="How far into its first frame the body is launched. Until then it waits at its start",
        min=0.0,
        max=1.0,
        precision=3,
        subtype="FACTOR",
        **STORED,
    )
    frame_end: IntProperty(
        name="End Frame",
        description="The last frame to bake, if it does not use the scene's range",
        default=250,
        min=-LAST_FRAME,
        max=LAST_FRAME,
        **STORED,
    )
    use_hide: BoolProperty(
        name="Hide Outside Range",
        description="Key its visibility in the viewport and in renders, so that it shows only in the baked frames",
        **STORED,
    )
    collider_source: EnumProperty(
        name="Collide With",
        description="Which objects the body collides with",
        items=[
            ("SELECTED", "Selected", "The selected objects that are not bodies, and those of earlier bakes", 0),
            ("COLLECTION", "Collection", "Everything in a collection, hidden objects too", 1),
            ("VISIBLE", "Visible", "Everything that is visible", 2),
        ],
        default="SELECTED",
        **STORED,
    )
    collider_collection: PointerProperty(
        name="Collection",
        description="The collection that holds the colliders, with those inside it. It need not be in the scene",
        type=Collection,
        **STORED,
    )
    remembered_colliders: CollectionProperty(
        name="Remembered Colliders",
        description="The colliders that were selected at earlier bakes. "
        "Those that are selected at the next one join them",
        type=RememberedCollider,
        translation_context=CONTEXT,
        options=set(),
        override={"LIBRARY_OVERRIDABLE", "USE_INSERTION"},
    )
    collide_bodies: BoolProperty(
        name="Collide with Bodies",
        description="Meet the other bodies that have this on, and share a layer with this one",
        default=True,
        **STORED,
    )
    mass: FloatProperty(
        name="Mass",
        description="Decides which of two bodies gives way more when they meet, and how much a force field moves it",
        default=1.0,
        min=1e-6,
        soft_min=0.001,
        soft_max=1000.0,
        step=10,
        unit="MASS",
        **STORED,
    )
    collision_layers: BoolVectorProperty(
        name="Layers",
        description="Two bodies meet only if they share a layer",
        size=_LAYERS,
        default=[True] + [False] * (_LAYERS - 1),
        subtype="LAYER",
        **STORED,
    )
    use_rigid_body: BoolProperty(
        name="Push Rigid Bodies",
        description="Make it an animated rigid body too, so that it knocks over those that Blender simulates. "
        "Clear undoes that",
        **STORED,
    )
    catch_up: FloatProperty(
        name="Catch Up (×)",
        description="For Follow: how many times as fast as its animation the body may go, to get back to its path",
        default=2.0,
        min=1.1,
        soft_max=10.0,
        step=10,
        **STORED,
    )
    smoothing: FloatProperty(
        name="Smoothing",
        description="For Follow: how long the body takes to ease off its path before an obstacle, and back on to it "
        "afterwards",
        min=0.0,
        soft_max=2.0,
        step=1,
        subtype="TIME_ABSOLUTE",
        **STORED,
    )
    key_mode: EnumProperty(
        name="Keys",
        description="Where the bake puts its keys",
        items=[
            ("EXACT", "Exact", "Only where the motion changes, between frames too", 0),
            ("FRAMES", "Every Frame", "One on each whole frame, for export. Corners between frames are cut", 1),
        ],
        default="EXACT",
        **STORED,
    )
    face_path: BoolProperty(
        name="Face Along Path",
        description="Key the rotation too, so that the object points the way it is going. A figure stays upright",
        **STORED,
    )
    forward_axis: EnumProperty(
        name="Forward",
        description="The object's axis that points along the path. A camera needs -Z",
        items=_AXES + _NEGATIVE_AXES,
        default="X",
        **STORED,
    )
    up_axis: EnumProperty(
        name="Up",
        description="The object's axis that stays nearest to the world's Z. A camera needs Y",
        items=_AXES,
        default="Z",
        **STORED,
    )
    last_bake: PointerProperty(type=BakeRecord, **STORED)

    def events(self) -> list[Event]:
        """Returns the last bake's events in time order."""
        events: list[Event] = self.last_bake.events()
        return events

    def falls(self) -> bool:
        """Whether the body uses gravity."""
        return bool(self.mode == "ROLL" or self.use_gravity)

    def walks(self) -> bool:
        return bool(self.use_gravity and self.mode in ("SLIDE", "FOLLOW"))

    def is_upright(self) -> bool:
        """Whether it is a figure, which turns only about the vertical: a capsule, or a Follow body that walks."""
        return self.is_capsule() or (self.walks() and self.mode == "FOLLOW")

    def turns_smoothly(self) -> bool:
        """Whether it takes time to face a new way."""
        return bool(self.mode == "FOLLOW" or self.is_capsule())

    def has_automatic_steps(self) -> bool:
        """Whether it is a walking figure whose Step Height has not been set, and so goes by its size."""
        return self.walks() and self.is_upright() and not self.is_property_set("step_height")

    def watches(self) -> bool:
        """Whether it keeps a subject in sight."""
        return bool(self.use_sight and self.mode == "FOLLOW")

    def layers(self) -> int:
        """Returns its collision layers as a bit mask, which is 0 for a body that meets no other."""
        return sum(1 << bit for bit, flag in enumerate(self.collision_layers[:]) if flag) if self.collide_bodies else 0

    def spins(self) -> bool:
        """Whether its spin is keyed. Face Along Path overrides that. A solid's always is."""
        return bool(self.mode == "ROLL" and (self.key_spin or self.must_be_solid()) and not self.face_path)

    def copy_from(self, other: "BodySettings") -> None:
        """Copies every setting but Lock from another body, and not its pins, bake, emission or colours."""
        groups = AimSettings, OutputSettings, FlashSettings, EmitSettings, FillSettings, PictureSettings
        music = TuneSettings, ThrowSettings, TrackSettings
        others = (name for group in (*groups, *music) for name in group.__annotations__ if name != "sound_path")
        for name in (*PATH_SETTINGS, *SOLVE_SETTINGS, *others):
            setattr(self, name, getattr(other, name))
        # A figure and a slider tell whether these have been set.
        for name in ("step_height", "speed"):
            if not other.is_property_set(name):
                self.property_unset(name)
        if other.sound_path and not other.sound:
            self.sound_path = other.sound_path
        self.remember(other.remembered())

    def remembered(self) -> tuple[tuple[str, Object | None], ...]:
        """Returns the name that each remembered collider had, and its object, which is None if that is gone."""
        return tuple((item.name, item.object) for item in self.remembered_colliders if not item.is_forgotten)

    def remember(self, colliders: Sequence[tuple[str, Object | None]]) -> None:
        """Replaces the remembered colliders by these pairs of a name and an object."""
        if tuple(colliders) == self.remembered():
            return
        items, wanted = self.remembered_colliders, list(colliders)
        for index in reversed(range(len(items))):
            # A library override can remove only the entries that it has added.
            with suppress(TypeError):
                items.remove(index)
        for item in items:
            entry = next((entry for entry in wanted if entry[1] == item.object), None)
            item.is_forgotten = entry is None
            if entry:
                wanted.remove(entry)
        for name, collider in wanted:
            item = items.add()
            item.name, item.object = name, collider


#: The plain settings that decide a body's keys.
PATH_SETTINGS = tuple(
    name
    for group in (BodySettings, BallSettings, ShapeSettings, FollowSettings)
    for name in group.__annotations__
    if name not in {"locked", "last_bake", "remembered_colliders"}
)


def settings_of(obj: Any) -> BodySettings:
    settings: BodySettings = obj.carom
    return settings
