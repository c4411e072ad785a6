import bpy

in_metres = True

surface = bpy.context.object.carom_collider

surface.bounce = 0.9
surface.friction = 0.8
surface.rolling_resistance = 3.0
surface.kick = 0.0
