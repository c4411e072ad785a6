import bpy

in_metres = True
diameter = 0.05715
mass = 0.17

carom = bpy.context.object.carom

carom.mode = "ROLL"
carom.restitution = 0.95
carom.restitution_falloff = 0.0
carom.friction = 0.05
carom.slow_friction = 2.36
carom.fast_friction = 0.2
carom.slip_speed = 0.92
carom.rolling_resistance = 0.01
carom.spin_bounce = 0.0
carom.inertia = "SOLID"
carom.inertia_factor = 0.4
carom.drag = 0.004
carom.lift = 0.0
carom.half_lift_spin = 0.2
carom.spin_drag = 0.0
carom.spin_fade = 0.0
