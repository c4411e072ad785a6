import bpy

in_metres = True
diameter = 0.24
mass = 0.62

carom = bpy.context.object.carom

carom.mode = "ROLL"
carom.restitution = 0.837
carom.restitution_falloff = 0.01
carom.friction = 0.7
carom.slow_friction = 1.0
carom.fast_friction = 1.0
carom.slip_speed = 1.0
carom.rolling_resistance = 0.02
carom.spin_bounce = 0.2
carom.inertia = "HOLLOW"
carom.inertia_factor = 0.4
carom.drag = 0.021
carom.lift = 0.015
carom.half_lift_spin = 0.3
carom.spin_drag = 0.0
carom.spin_fade = 0.003
