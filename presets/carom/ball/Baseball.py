import bpy

in_metres = True
diameter = 0.074
mass = 0.145

carom = bpy.context.object.carom

carom.mode = "ROLL"
carom.restitution = 0.6
carom.restitution_falloff = 0.004
carom.friction = 0.5
carom.slow_friction = 1.0
carom.fast_friction = 1.0
carom.slip_speed = 1.0
carom.rolling_resistance = 0.02
carom.spin_bounce = 0.0
carom.inertia = "SOLID"
carom.inertia_factor = 0.4
carom.drag = 0.0059
carom.lift = 0.0102
carom.half_lift_spin = 0.32
carom.spin_drag = 0.0027
carom.spin_fade = 0.001
