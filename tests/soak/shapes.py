"""Tidy meshes for an arena that reaches from -1 to 1. `ball` is the radius in those units."""

from typing import NamedTuple

import numpy as np

from .chance import turn

_UP = (0, 0, 1)


class Shape(NamedTuple):
    points: np.ndarray
    faces: list

    def moved(self, by=0.0, linear=None):
        return Shape((self.points if linear is None else self.points @ np.transpose(linear)) + by, self.faces)


def lattice(rows):
    """Quads between rows of points."""
    rows = np.array(rows, float)
    count, width = rows.shape[:2]
    firsts = [row * width + column for row in range(count - 1) for column in range(width - 1)]
    return Shape(rows.reshape(-1, 3), [(i, i + 1, i + width + 1, i + width) for i in firsts])


def _lathed(profile, sides):
    angles = np.linspace(0, 2 * np.pi, sides + 1)
    rows = [[(reach * np.cos(a), reach * np.sin(a), z) for a in angles] for reach, z in profile]
    points, faces = lattice(rows)
    # The last column is the first again: join them, so that shading is smooth there.
    return Shape(points, [tuple(i - sides * (i % (sides + 1) == sides) for i in face) for face in faces])


def _extruded(profile, width):
    return lattice([[(x, y, z) for y in (-width, width)] for x, z in profile])


def _field(cells, height):
    x, y = np.meshgrid(*[np.linspace(-1, 1, cells + 1)] * 2)
    return lattice(np.stack([x, y, height(x, y)], axis=-1))


def _on_the_floor(shape, chance, stray=0.5):
    heading = chance.one_of(0.0, chance.between(0, 7), chance.between(0, 7))
    return shape.moved((*chance.between(-stray, stray, 2), -1), turn(_UP, heading))


def room(chance=None, ball=None):
    around = [(-1, -1), (1, -1), (1, 1), (-1, 1)]
    walls = [(i, (i + 1) % 4, (i + 1) % 4 + 4, i + 4) for i in range(4)]
    return Shape(np.array([(*xy, z) for z in (-1, 1) for xy in around], float), [(3, 2, 1, 0), (4, 5, 6, 7), *walls])


def globe(chance, ball):
    angles = np.linspace(0, np.pi, chance.whole(4, 10))
    return _lathed(zip(1.3 * np.sin(angles), -1.3 * np.cos(angles), strict=True), chance.whole(6, 16))


def drum(chance, ball):
    shape = _lathed([(0, -1), (1.2, -1), (1.2, 1), (0, 1)], chance.whole(3, 32))
    return shape.moved(linear=turn((1, 0, 0), chance.one_of(0, np.pi / 2)))


def ground(chance, ball):
    return _field(chance.whole(1, 6), lambda x, y: 0 * x).moved((0, 0, -1), np.diag([4, 4, 1]))


def hills(chance, ball):
    (a, b), cells, height = chance.between(1, 6, 2), chance.whole(3, 14), chance.scaled(0.003, 0.3)
    rough = chance.normal(size=(cells + 1, cells + 1)) * chance.one_of(0, 0.02, 0.3)
    return _field(cells, lambda x, y: height * (np.sin(a * x) * np.cos(b * y) + rough)).moved((0, 0, -0.8))


def dense_patch(chance, ball):
    cells, size = chance.whole(16, 36), min(ball * chance.between(1, 6), 1)
    rough = chance.normal(size=(cells + 1, cells + 1)) * chance.one_of(0, 1e-4, 3e-3)
    shape = _field(cells, lambda x, y: chance.one_of(0, 0.2, -0.2) * (2 - x * x - y * y) + rough)
    return _on_the_floor(shape.moved((0, 0, chance.one_of(0, 0.4 * size)), np.eye(3) * size), chance)


def stairs(chance, ball):
    count = chance.whole(2, 7)
    rise, tread = min(ball * chance.scaled(0.05, 2), 0.2), min(ball * chance.scaled(0.5, 6), 0.3)
    profile = [(tread * (i // 2), rise * ((i + 1) // 2)) for i in range(2 * count + 1)]
    return _on_the_floor(_extruded(profile, chance.between(0.4, 1.5)), chance)


def ramp(chance, ball):
    angles = np.linspace(0, chance.between(0.1, 3), chance.whole(2, 14))
    bend = chance.between(0.3, 1)
    return _on_the_floor(_extruded(zip(bend * np.sin(angles), bend - bend * np.cos(angles), strict=True), 1), chance)


def wedge(chance, ball):
    half = np.radians(chance.scaled(1, 70))
    x, z = 1.6 * np.sin(half), 1.6 * np.cos(half)
    shape = _extruded([(-x, z), (0, 0), (x, z)], 1.2)
    return _on_the_floor(shape.moved(linear=turn((0, 1, 0), chance.one_of(0, np.pi / 2 - half, 1.0))), chance)


def funnel(chance, ball):
    hole = min(ball * chance.one_of(0, 0.5, 0.99, 1, 1.05, 2), 0.6)
    return _on_the_floor(_lathed([(hole, 0.3), (1, chance.between(0.4, 1.8))], chance.whole(3, 20)), chance, 0.1)


def bowl(chance, ball):
    angles = np.linspace(0, np.pi / 2, chance.whole(3, 8))
    profile = zip(np.sin(angles), 1 - np.cos(angles), strict=True)
    return _on_the_floor(_lathed(profile, chance.whole(6, 20)), chance, 0.1)


def slot(chance, ball):
    half = ball * chance.one_of(0.6, 0.98, 1, 1, 1.001, 1.02, 1.3)
    return _on_the_floor(_extruded([(-1, 0.8), (-half, 0.4), (-half, 0), (half, 0), (half, 0.4), (1, 0.8)], 1), chance)


def pillar(chance, ball):
    reach, tip = chance.scaled(0.01, 0.4), chance.one_of(0, 1, 1)
    top = chance.between(0.3, 2)
    return _on_the_floor(_lathed([(reach, 0), (reach * tip, top), (0, top)], chance.whole(3, 16)), chance, 0.7)


def block(chance, ball):
    size = np.diag([chance.scaled(0.02, 0.6) for _ in range(3)])
    if chance.happens(0.5):
        return _on_the_floor(room().moved((0, 0, size[2, 2]), size), chance, 0.8)
    return room().moved(chance.between(-0.8, 0.8, 3), chance.rotation() @ size)


def shards(chance, ball):
    count = chance.whole(2, 20)
    points = chance.between(-1, 1, (count, 1, 3)) + chance.normal(size=(count, 3, 3)) * chance.scaled(0.05, 0.6)
    return Shape(points.reshape(-1, 3), [(i, i + 1, i + 2) for i in range(0, 3 * count, 3)])


def bent_ngon(chance, ball):
    angles = np.linspace(0, 2 * np.pi, chance.whole(5, 12), endpoint=False)
    reach = chance.between(0.3, 1, len(angles))
    points = np.stack([reach * np.cos(angles), reach * np.sin(angles), chance.normal(size=len(angles)) * 0.1], axis=1)
    return Shape(points, [tuple(range(len(angles)))]).moved(chance.between(-0.6, 0.6, 3), chance.rotation())


def doorway(chance, ball):
    """A wall across the middle, with one door. That may be too narrow or too low."""
    half, thickness = min(ball * chance.one_of(1.02, chance.scaled(0.9, 4)), 0.45), ball * chance.one_of(0, 0.2, 1)
    middle, top = chance.between(-0.5, 0.5), min(ball * chance.between(4, 12) - 1, 0.9)
    ys, zs = (-1.5, middle - half, middle + half, 1.5), (-1.5, top, 1.5)
    corners = [((ys[0], zs[0]), (ys[1], zs[2])), ((ys[2], zs[0]), (ys[3], zs[2])), ((ys[1], zs[1]), (ys[2], zs[2]))]
    parts = [
        room().moved((0, *(low + high) / 2), np.diag([thickness, *(high - low) / 2])) for low, high in np.array(corners)
    ]
    faces = [tuple(i + 8 * number for i in face) for number, part in enumerate(parts) for face in part.faces]
    return Shape(np.concatenate([part.points for part in parts]), faces)


def paddle(chance, ball):
    return room().moved(chance.between(-0.5, 0.5, 3), chance.rotation() @ np.diag([0.6, 0.3, chance.one_of(0, 0.04)]))


SHELLS = {room: 6, globe: 1.5, drum: 1.5, ground: 1}
FURNITURE = hills, dense_patch, stairs, ramp, wedge, wedge, funnel, bowl, slot, pillar, block, block, shards, bent_ngon
MOVERS = paddle, paddle, block, pillar, ramp, wedge, stairs
