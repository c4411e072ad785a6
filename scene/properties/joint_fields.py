"""The panel's fields for a joint's settings, each with its unit. They store nothing of their own."""

from typing import Any

from bpy.props import FloatProperty

from ..base.language import phrase
from ..base.unit_scale import metres_per_unit
from .record import STORED

_ANGLE = {"subtype": "ANGLE", "step": 100, "precision": 1}
_DISTANCE = {"subtype": "DISTANCE", "step": 0.1, "precision": 4}
_SPEED = {"unit": "VELOCITY", "step": 10, "get": lambda settings: settings.launch_speed()}


def _standing_for(name: str, label: str, unit: dict[str, Any]) -> dict[str, Any]:
    """Returns the arguments of a property that reads and writes the named one."""
    return {
        **STORED,
        "name": label,
        "options": {"HIDDEN", "SKIP_SAVE"},
        "get": lambda settings: getattr(settings, name),
        "set": lambda settings, value: setattr(settings, name, value),
        **unit,
    }


def _stiffness(power: int) -> dict[str, Any]:
    """Returns the arguments of a spring's field in SI units, which are the stored ones times Unit Scale to this power.

    Blender shows a mass multiplied by the cube of the unit scale, and a hinge's stiffness has two lengths besides.
    """

    def factor(settings: Any) -> float:
        scenes = settings.id_data.users_scene
        return metres_per_unit(scenes[0]) ** power if scenes else 1.0

    return {
        "min": 0.0,
        "soft_max": 1000.0,
        "precision": 4,
        "get": lambda settings: settings.joint_spring * factor(settings),
        "set": lambda settings, value: setattr(settings, "joint_spring", value / factor(settings)),
    }


class JointFields:
    """Mixed into `BodySettings`. See there for why `bpy` is no global here."""

    hinge_min: FloatProperty(
        description="How far it can turn back from its pose on the first frame. Scripts set joint_min",
        **_standing_for("joint_min", phrase("Lower Limit"), _ANGLE),
    )
    hinge_max: FloatProperty(
        description="How far it can turn on from its pose on the first frame. Scripts set joint_max",
        **_standing_for("joint_max", phrase("Upper Limit"), _ANGLE),
    )
    hinge_spring: FloatProperty(
        description="The torque of its spring, for each radian from the rest. Scripts set joint_spring",
        **_standing_for("joint_spring", phrase("Spring (N·m/rad)"), _stiffness(5)),
    )
    hinge_rest: FloatProperty(
        description="The angle from its pose on the first frame at which the spring is slack. Scripts set joint_rest",
        **_standing_for("joint_rest", phrase("Spring Rest"), _ANGLE),
    )
    slider_min: FloatProperty(
        description="How far it can slide back from its place on the first frame. Scripts set joint_min",
        **_standing_for("joint_min", phrase("Lower Limit"), _DISTANCE),
    )
    slider_max: FloatProperty(
        description="How far it can slide on from its place on the first frame. Scripts set joint_max",
        **_standing_for("joint_max", phrase("Upper Limit"), _DISTANCE),
    )
    slider_spring: FloatProperty(
        description="The force of its spring, for each metre from the rest. Scripts set joint_spring",
        **_standing_for("joint_spring", phrase("Spring (N/m)"), _stiffness(3)),
    )
    slider_rest: FloatProperty(
        description="How far from its place on the first frame the spring is slack. Scripts set joint_rest",
        **_standing_for("joint_rest", phrase("Spring Rest"), _DISTANCE),
    )
    slider_speed: FloatProperty(
        description="How fast it sets off. Only the part of Direction along its axis counts. Scripts set speed",
        min=0.0,
        **_standing_for("speed", phrase("Speed"), _SPEED),
    )
