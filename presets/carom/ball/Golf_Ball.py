import bpy

in_metres = True
diameter = 0.0427
mass = 0.0459

carom = bpy.context.object.carom

carom.mode = "ROLL"
carom.restitution = 0.88
carom.restitution_falloff = 0.003
carom.friction = 0.4
carom.slow_friction = 1.0
carom.fast_friction = 1.0
carom.slip_speed = 1.0
carom.rolling_resistance = 0.01
carom.spin_bounce = 0.0
carom.inertia = "SOLID"
carom.inertia_factor = 0.4
carom.drag = 0.0038
carom.lift = 0.0089
carom.half_lift_spin = 0.165
carom.spin_drag = 0.0058
carom.spin_fade = 0.0008
