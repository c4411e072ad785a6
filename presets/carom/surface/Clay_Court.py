import bpy

in_metres = True

surface = bpy.context.object.carom_collider

surface.bounce = 1.05
surface.friction = 1.2
surface.rolling_resistance = 2.0
surface.kick = 0.0
