import bpy

carom = bpy.context.object.carom

carom.mode = "ROLL"
carom.restitution = 0.6
carom.friction = 0.5
carom.rolling_resistance = 0.01
carom.drag = 0.0
carom.spin_bounce = 0.0
carom.inertia = "SOLID"
