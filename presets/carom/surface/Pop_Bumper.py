import bpy

in_metres = True

surface = bpy.context.object.carom_collider

surface.bounce = 1.0
surface.friction = 1.0
surface.rolling_resistance = 1.0
surface.kick = 1.2
