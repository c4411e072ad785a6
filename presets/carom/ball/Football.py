import bpy

in_metres = True
diameter = 0.22
mass = 0.43

carom = bpy.context.object.carom

carom.mode = "ROLL"
carom.restitution = 0.876
carom.restitution_falloff = 0.008
carom.friction = 0.6
carom.slow_friction = 1.0
carom.fast_friction = 1.0
carom.slip_speed = 1.0
carom.rolling_resistance = 0.02
carom.spin_bounce = 0.0
carom.inertia = "HOLLOW"
carom.inertia_factor = 0.4
carom.drag = 0.009
carom.lift = 0.016
carom.half_lift_spin = 0.06
carom.spin_drag = 0.0095
carom.spin_fade = 0.002
