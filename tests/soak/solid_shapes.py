"""Closed meshes for solids. Each reaches about 1 from its origin."""

import numpy as np

from .shapes import Shape, room
from support.brute_force.forms import hull_faces


def _wrapped(points):
    faces = hull_faces(points)
    used, faces = np.unique(faces, return_inverse=True)
    return Shape(points[used], faces.reshape(-1, 3).tolist())


def _ring(sides, reach=1.0):
    angles = np.arange(sides) * 2 * np.pi / sides
    return np.column_stack([reach * np.cos(angles), reach * np.sin(angles)])


def _prism(outline, half_height):
    count = len(outline)
    points = np.array([(*xy, z) for z in (-half_height, half_height) for xy in outline], float)
    walls = [(i, (i + 1) % count, (i + 1) % count + count, i + count) for i in range(count)]
    return Shape(points, [tuple(range(count))[::-1], tuple(range(count, 2 * count)), *walls])


def die(chance):
    return room().moved(linear=np.eye(3) * 0.58)


def brick(chance):
    return room().moved(linear=np.diag([0.8, chance.between(0.2, 0.5), chance.scaled(0.08, 0.4)]))


def card(chance):
    return room().moved(linear=np.diag([0.8, 0.55, chance.scaled(0.005, 0.03)]))


def rod(chance):
    return _prism(_ring(chance.whole(3, 8), chance.scaled(0.04, 0.3)), 0.95)


def coin(chance):
    return _prism(_ring(chance.one_of(8, 12, 16, 32)), chance.between(0.05, 0.12))


def pill(chance):
    reach, sides = chance.between(0.25, 0.45), chance.one_of(6, 8)
    rings = [(*xy, 1 - reach + reach * np.sin(a)) for a in (0, 0.8) for xy in _ring(sides, reach * np.cos(a))]
    half = np.array([*rings, (0, 0, 1)])
    return _wrapped(np.concatenate([half, half * (1, 1, -1)]))


def spike(chance):
    return _wrapped(
        np.array([*((*xy, -0.5) for xy in _ring(chance.whole(3, 10), chance.between(0.2, 0.8))), (0, 0, 1)])
    )


def stone(chance):
    corners = np.array([(1, 1, 1), (1, -1, -1), (-1, 1, -1), (-1, -1, 1)]) * 0.4
    points = np.array([*corners, *(chance.direction() for _ in range(chance.whole(1, 10)))])
    return _wrapped(points * (1, chance.between(0.5, 1), chance.between(0.25, 1)))


def star_wheel(chance):
    spokes = chance.whole(3, 6)
    return _prism(_ring(2 * spokes, np.tile((1, chance.between(0.15, 0.4)), spokes)), chance.between(0.1, 0.5))


def scoop(chance):
    inner = 0.7 - chance.scaled(0.03, 0.3)
    half = [(0.7, -0.5), (0.7, 0.5), (inner, 0.5), (inner, 0.2 - inner)]
    return _prism([*half, *((-x, y) for x, y in half[::-1])], chance.between(0.2, 0.5))


CONVEX = die, brick, card, rod, coin, pill, spike, stone
CONCAVE = star_wheel, scoop
