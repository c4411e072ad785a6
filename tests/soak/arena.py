"""Draws the colliders of a shot, as Blender objects."""

import bpy
import numpy as np
from mathutils import Matrix

from . import shapes
from .chance import turn
from .untidy import FLAWS
from support.build import add, collection, key
from support.nodes import instance_on_points


def mesh_object(name, shape, **properties):
    data = bpy.data.meshes.new(name)
    data.from_pydata(shape.points.tolist(), [], shape.faces)
    return add(name, data, **properties)


class Arena:
    def __init__(self, chance, plan):
        self._chance, self._plan = chance, plan
        self._tilt = chance.one_of(np.eye(3), np.eye(3), chance.rotation(0.3), turn((0, 0, 1), chance.between(0, 7)))
        self._ball = plan.radius / plan.size
        self.still, self.moving, self.triggers = [], [], []
        shell = chance.weighted(shapes.SHELLS)
        self._furnish(shell, is_shell=True)
        if plan.has_door:
            self._furnish(shapes.doorway, is_shell=True)
            plan.tags.add("a wall with a door")
        for _ in range(chance.whole(0, 3)):
            self._furnish(chance.one_of(*shapes.FURNITURE))
        for _ in range(chance.one_of(1, 1, 2) if plan.moves else 0):
            self._add_mover()
        if chance.happens(0.12):
            self.triggers.append(self._object(chance.one_of(shapes.block, shapes.paddle, shapes.pillar)))
            self.triggers[0].carom_collider.response = "TRIGGER"
            plan.tags.add("trigger")

    def in_world(self, points):
        return self._plan.middle + self._plan.size * np.asarray(points) @ self._tilt.T

    def side_of(self, point):
        """1 or -1, for the two sides of the wall with the door."""
        return np.copysign(1, (point - self._plan.middle) @ self._tilt[:, 0])

    def _object(self, kind, is_plain=False):
        """Its transform is arbitrary, and its mesh makes up for that."""
        chance, plan = self._chance, self._plan
        shape = kind(chance, self._ball)
        for _ in range(0 if is_plain else chance.one_of(0, 1, 1, 2, 4)):
            flaw = chance.one_of(*FLAWS)
            shape = flaw(shape, chance, self._ball)
            plan.tags.add("untidy")
        points, rotation, scale = self.in_world(shape.points), np.eye(3), np.ones(3)
        origin = points.mean(axis=0)
        if not is_plain and chance.happens(0.3):
            rotation, scale = chance.rotation(), np.array([chance.scaled(0.05, 20) for _ in range(3)])
            scale *= chance.one_of(1, -1, (1, -1, 1))
        elif not plan.moves and chance.happens(0.2):
            origin = np.zeros(3)
        origin = origin.astype(np.float32).astype(float)
        obj = mesh_object(kind.__name__, shapes.Shape((points - origin) @ rotation / scale, shape.faces))
        obj.location, obj.rotation_euler, obj.scale = origin, Matrix(rotation.tolist()).to_euler(), scale
        if chance.happens(0.4):
            obj.data.shade_smooth()
        return obj

    def _furnish(self, kind, is_shell=False):
        chance = self._chance
        obj = self._object(kind)
        self._surface(obj, may_stop=not is_shell)
        is_light = len(obj.data.polygons) < 100
        if is_light and chance.happens(0.15):
            self._modify(obj)
        if is_light and not is_shell and chance.happens(0.2):
            obj = self._instanced(obj)
        elif obj.location.length and chance.happens(0.06):
            twin = add("twin", obj.data, matrix_basis=obj.matrix_basis)
            twin.delta_location = chance.direction() * self._plan.radius * chance.one_of(0, 1e-3, 0.3)
            self.still.append(twin)
        self.still.append(obj)

    def _surface(self, obj, may_stop):
        chance, surface = self._chance, obj.carom_collider
        if may_stop and chance.happens(0.06):
            surface.response = "STOP"
            self._plan.tags.add("stop")
        elif self._plan.most_impacts and chance.happens(0.15):
            surface.bounce = chance.between(1, 1.15 if self._plan.most_impacts > 12 else 1.5)
            self._plan.tags.add("bumper")
        elif self._plan.most_impacts and chance.happens(0.15):
            surface.kick = self._plan.speed * chance.scaled(0.1, 2)
            self._plan.tags.add("kick")
        elif chance.happens(0.1):
            surface.bounce, surface.friction = chance.between(0, 1), chance.one_of(0, 0.5, 3)

    def _modify(self, obj):
        chance, unit = self._chance, self._plan.radius / max(map(abs, obj.scale))
        kind = chance.one_of("SOLIDIFY", "BEVEL", "SUBSURF", "TRIANGULATE", "ARRAY")
        modifier = obj.modifiers.new(kind, kind)
        if kind == "SOLIDIFY":
            modifier.thickness = unit * chance.scaled(1e-3, 1)
        elif kind == "BEVEL":
            modifier.width, modifier.segments = unit * chance.scaled(0.01, 1), chance.whole(1, 2)
        elif kind == "SUBSURF":
            # The check looks at the viewport.
            modifier.render_levels = modifier.levels
        elif kind == "ARRAY":
            modifier.relative_offset_displace = chance.one_of(0.6, 1), 0, 0
        self._plan.tags.add("modifier")

    def _instanced(self, source):
        chance, plan = self._chance, self._plan
        plan.tags.add("instances")
        group = collection("Kit", source, linked=False)
        if chance.happens(0.5):
            group.instance_offset = source.location
            holder = add("instancer", instance_type="COLLECTION", instance_collection=group, location=source.location)
            holder.scale = chance.one_of(np.ones(3), chance.between(0.6, 1.2, 3) * (-1, 1, 1))
            return holder
        spots = chance.between(-0.6, 0.6, (chance.whole(1, 4), 3)) * plan.size / np.abs(source.scale[:]).max()
        holder = mesh_object("scatter", shapes.Shape(spots, []), matrix_basis=source.matrix_basis)
        return instance_on_points(holder, source)

    def _add_mover(self):
        chance, plan = self._chance, self._plan
        how = chance.weighted({"moves": 4, "turns": 3, "tumbles": 2, "deforms": 3, "carries": 2})
        plan.tags.add("deforming" if how == "deforms" else "moving")
        if how == "carries" and not self.moving:
            # All of the arena rides on one parent.
            obj = add("carrier", location=plan.middle)
            self.still, self.moving = [], self.still
            for part in self.moving:
                part.parent, part.matrix_parent_inverse = obj, Matrix.Translation(-obj.location)
        else:
            kind = chance.one_of(shapes.hills, shapes.ramp, shapes.paddle) if how == "deforms" else None
            obj = self._object(kind or chance.one_of(*shapes.MOVERS), is_plain=how == "deforms")
            self._surface(obj, may_stop=True)
            self.moving.append(obj)
        frames, easing = plan.hastened(plan.some_frames(chance, 3)), chance.one_of("LINEAR", "BEZIER")
        reach = min(plan.size * chance.scaled(0.05, 0.7), plan.radius * 30)
        if how == "deforms":
            self._deform(obj, frames, easing, reach / 2)
            return
        if how != "turns":
            way = chance.one_of(chance.direction(), np.eye(3)[chance.whole(0, 2)]) * reach
            key(obj, "delta_location", {frame: way * chance.between(-1, 1) for frame in frames}, easing)
        if how == "turns" or (how != "moves" and chance.happens(0.7)):
            axis = chance.one_of(chance.direction(), np.eye(3)[2]) * 3 * reach / plan.size
            key(obj, "delta_rotation_euler", {frame: axis * chance.between(-1, 1) for frame in frames}, easing)

    def _deform(self, obj, frames, easing, reach):
        chance = self._chance
        obj.shape_key_add()
        target = obj.shape_key_add()
        points = np.array([vertex.co for vertex in obj.data.vertices], float)
        swell = np.sin(points @ chance.direction() * chance.between(1, 4) / self._plan.size + chance.between(0, 7))
        target.data.foreach_set("co", (points + np.outer(swell, chance.direction()) * reach).ravel())
        key(target, "value", {frame: chance.between(0, 1) for frame in frames}, easing)
