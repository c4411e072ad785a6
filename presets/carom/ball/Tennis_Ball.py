import bpy

in_metres = True
diameter = 0.067
mass = 0.0577

carom = bpy.context.object.carom

carom.mode = "ROLL"
carom.restitution = 0.857
carom.restitution_falloff = 0.018
carom.friction = 0.67
carom.slow_friction = 1.0
carom.fast_friction = 1.0
carom.slip_speed = 1.0
carom.rolling_resistance = 0.02
carom.spin_bounce = 0.1
carom.inertia = "CUSTOM"
carom.inertia_factor = 0.55
carom.drag = 0.0186
carom.lift = 0.0182
carom.half_lift_spin = 0.49
carom.spin_drag = 0.03
carom.spin_fade = 0.002
