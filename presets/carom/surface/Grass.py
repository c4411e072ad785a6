import bpy

in_metres = True

surface = bpy.context.object.carom_collider

surface.bounce = 0.75
surface.friction = 1.0
surface.rolling_resistance = 4.0
surface.kick = 0.0
