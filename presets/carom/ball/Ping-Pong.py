import bpy

in_metres = True
diameter = 0.04
mass = 0.0027

carom = bpy.context.object.carom

carom.mode = "ROLL"
carom.restitution = 0.933
carom.restitution_falloff = 0.012
carom.friction = 0.25
carom.slow_friction = 1.0
carom.fast_friction = 1.0
carom.slip_speed = 1.0
carom.rolling_resistance = 0.01
carom.spin_bounce = 0.0
carom.inertia = "HOLLOW"
carom.inertia_factor = 0.4
carom.drag = 0.13
carom.lift = 0.14
carom.half_lift_spin = 0.5
carom.spin_drag = 0.0
carom.spin_fade = 0.01
