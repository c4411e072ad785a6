import bpy

in_metres = True
diameter = 0.04
mass = 0.032

carom = bpy.context.object.carom

carom.mode = "ROLL"
carom.restitution = 0.9
carom.restitution_falloff = 0.0
carom.friction = 1.0
carom.slow_friction = 1.0
carom.fast_friction = 1.0
carom.slip_speed = 1.0
carom.rolling_resistance = 0.03
carom.spin_bounce = 0.8
carom.inertia = "SOLID"
carom.inertia_factor = 0.4
carom.drag = 0.011
carom.lift = 0.0
carom.half_lift_spin = 0.2
carom.spin_drag = 0.0
carom.spin_fade = 0.0
