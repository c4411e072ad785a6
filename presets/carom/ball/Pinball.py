import bpy

in_metres = True
diameter = 0.027
mass = 0.08

carom = bpy.context.object.carom

carom.mode = "ROLL"
carom.restitution = 0.25
carom.restitution_falloff = 0.0
carom.friction = 0.075
carom.slow_friction = 1.0
carom.fast_friction = 1.0
carom.slip_speed = 1.0
carom.rolling_resistance = 0.002
carom.spin_bounce = 0.0
carom.inertia = "SOLID"
carom.inertia_factor = 0.4
carom.drag = 0.002
carom.lift = 0.0
carom.half_lift_spin = 0.2
carom.spin_drag = 0.0
carom.spin_fade = 0.0
