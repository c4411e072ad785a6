"""The finer laws of a Roll body: how spin acts in the air, and how bounce and friction change with speed."""

from bpy.props import FloatProperty

from .record import STORED


class BallSettings:
    """Mixed into `BodySettings`. At their defaults, none of these has any effect."""

    lift: FloatProperty(
        name="Lift (1/m)",
        description="How strongly spin curves a flight: the sideways acceleration over the square of the speed, "
        "at a very fast spin. A football has 0.016 per metre",
        min=0.0,
        soft_max=0.5,
        step=0.1,
        precision=4,
        **STORED,
    )
    half_lift_spin: FloatProperty(
        name="Half Lift At",
        description="The spin that gives half of the Lift, as the speed of the ball's skin over that of its flight",
        default=0.2,
        min=0.001,
        soft_max=1.0,
        step=1,
        precision=3,
        **STORED,
    )
    spin_drag: FloatProperty(
        name="Spin Drag (1/m)",
        description="What a very fast spin adds to Air Drag",
        min=0.0,
        soft_max=0.5,
        step=0.1,
        precision=4,
        **STORED,
    )
    spin_fade: FloatProperty(
        name="Spin Fade (1/m)",
        description="The share of its spin that the ball loses in each metre of flight",
        min=0.0,
        soft_max=0.1,
        step=0.01,
        precision=4,
        **STORED,
    )
    restitution_falloff: FloatProperty(
        name="Bounciness Falloff (s/m)",
        description="How much deader a hard impact is. Bounciness is divided by 1 plus this times the closing speed",
        min=0.0,
        soft_max=0.2,
        step=0.1,
        precision=4,
        **STORED,
    )
    slow_friction: FloatProperty(
        name="Slow Slip (×)",
        description="Multiplies Friction between two balls whose skins slip slowly over each other",
        default=1.0,
        min=0.0,
        soft_max=4.0,
        **STORED,
    )
    fast_friction: FloatProperty(
        name="Fast Slip (×)",
        description="Multiplies Friction between two balls whose skins slip fast over each other",
        default=1.0,
        min=0.0,
        soft_max=4.0,
        **STORED,
    )
    slip_speed: FloatProperty(
        name="Slip Speed",
        description="The slip at which friction between two balls has gone 63 % of the way from Slow Slip to Fast Slip",
        default=1.0,
        min=1e-4,
        soft_max=10.0,
        unit="VELOCITY",
        **STORED,
    )
    inertia_factor: FloatProperty(
        name="Inertia Factor",
        description="For Custom Inertia: the moment of inertia, over the mass times the square of the radius. "
        "A solid ball has 0.4, a tennis ball 0.55 and a thin shell 0.667",
        default=0.4,
        min=0.01,
        max=1.0,
        precision=3,
        **STORED,
    )
