import bpy

in_metres = True

surface = bpy.context.object.carom_collider

surface.bounce = 0.1
surface.friction = 2.0
surface.rolling_resistance = 30.0
surface.kick = 0.0
