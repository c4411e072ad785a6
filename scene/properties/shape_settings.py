"""The part of `Object.carom` that says which shape stands for the body."""

from typing import Any

from bpy.props import BoolProperty, EnumProperty, FloatProperty

from .record import STORED

#: The modes in which a body can be a capsule.
CAPSULE_MODES = frozenset({"SLIDE", "FOLLOW"})


class ShapeSettings:
    """The settings of a body's shape besides its radius, mixed into `BodySettings`."""

    shape: EnumProperty(
        name="Shape",
        description="What stands for the object when it meets things",
        items=[
            ("AUTO", "Automatic", "A sphere, or in Roll the mesh if that is plainly no ball", 0),
            ("SPHERE", "Sphere", "A sphere, as for a ball or a camera", 1),
            ("CAPSULE", "Capsule", "For Slide and Follow: an upright capsule, as for a figure", 2),
            ("MESH", "Mesh", "For Roll: a solid with the shape of its mesh, as for a die or a see-saw", 3),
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
    joint: EnumProperty(
        name="Joint",
        description="How a solid can move",
        items=[
            ("FREE", "Free", "Tumble and slide in any way, like a die or a domino", 0),
            ("HINGE", "Hinge", "Turn about an axis through its origin, like a see-saw or a wheel", 1),
            ("SLIDER", "Slider", "Move along an axis, like a plunger", 2),
        ],
        default="FREE",
        **STORED,
    )
    joint_axis: EnumProperty(
        name="Axis",
        description="The object's own axis that it turns about, or moves along",
        items=[("X", "X", "", 0), ("Y", "Y", "", 1), ("Z", "Z", "", 2)],
        default="Y",
        **STORED,
    )
    use_joint_limits: BoolProperty(
        name="Use Limits", description="Stop the joint at a lowest and a highest angle or distance", **STORED
    )
    joint_min: FloatProperty(
        name="Lower Limit",
        description="How far the joint can go back from its pose on the first frame, in radians or as a distance",
        default=-0.5,
        precision=3,
        **STORED,
    )
    joint_max: FloatProperty(
        name="Upper Limit",
        description="How far the joint can go on from its pose on the first frame, in radians or as a distance",
        default=0.5,
        precision=3,
        **STORED,
    )
    joint_damping: FloatProperty(
        name="Damping (1/s)",
        description="How quickly the joint slows by itself. At 1, a free wheel loses 63 % of its speed in a second",
        default=0.2,
        min=0.0,
        soft_max=20.0,
        **STORED,
    )
    joint_spring: FloatProperty(
        name="Spring",
        description="How stiffly a spring pulls the joint to its rest: in newtons for each metre of a slider, "
        "and in newton metres for each radian of a hinge. At 0 there is none",
        min=0.0,
        soft_max=1000.0,
        precision=4,
        **STORED,
    )
    joint_rest: FloatProperty(
        name="Spring Rest",
        description="Where the spring is slack, from the pose on the first frame: an angle in radians, or a distance. "
        "Set it to start with a plunger or a catapult loaded",
        precision=3,
        **STORED,
    )

    def may_be_solid(self: Any) -> bool:
        """Whether it is a solid, or would be if its mesh is plainly no ball."""
        return bool(self.must_be_solid() or (self.goes_by_its_mesh() and not self.needs_a_sphere()))

    def goes_by_its_mesh(self: Any) -> bool:
        """Whether it is left to a bake to choose between its mesh and a sphere."""
        is_automatic = self.mode == "ROLL" and self.shape == "AUTO" and self.joint == "FREE"
        return bool(is_automatic and self.use_auto_radius and self.key_spin)

    def must_be_solid(self: Any) -> bool:
        """Whether it is a solid whatever its mesh is like."""
        return bool(self.mode == "ROLL" and (self.shape == "MESH" or (self.shape == "AUTO" and self.joint != "FREE")))

    def needs_a_sphere(self: Any) -> bool:
        """Whether it is set to do something that only a sphere can."""
        return bool(self.face_path or self.use_loop or self.has_holds())

    def has_holds(self: Any) -> bool:
        return any(pin.kind == "HOLD" for pin in self.pins)

    def is_jointed(self: Any) -> bool:
        """Whether it is a solid on a hinge or a slider. With a joint, Automatic is always the mesh."""
        return bool(self.joint != "FREE" and self.must_be_solid())

    def launch_speed(self: Any) -> float:
        """Returns the Speed that it is launched with. A hinge has none, and a slider none until it has been set."""
        is_still = self.is_jointed() and (self.joint == "HINGE" or not self.is_property_set("speed"))
        return 0.0 if is_still else float(self.speed)

    def is_capsule(self: Any) -> bool:
        """Whether it is a capsule. In Reflect and Roll a body is never one, whatever Shape says."""
        return bool(self.shape == "CAPSULE" and self.mode in CAPSULE_MODES)

    def is_fitted(self: Any) -> bool:
        """Whether its geometry has a say in its shape. It always tells a capsule where its feet are."""
        return bool(self.use_auto_radius or self.is_capsule() or self.must_be_solid())
