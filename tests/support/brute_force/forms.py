"""Measures a solid's mesh: its hull, its least thickness and its inertia."""

import bmesh
import bpy
import numpy as np

from .geometry import dot, norm
from .overlaps import Pieces, depths, triangle_pieces


def hull_faces(points):
    """The triangles of Blender's own convex hull, as rows of indices, facing outwards."""
    mesh, arms = bmesh.new(), points - points.mean(axis=0)
    # An even stretch along each principal axis keeps the hull's faces, and saves a thin one from rounding.
    for point in np.linalg.svd(arms, full_matrices=False)[0]:
        mesh.verts.new(point)
    mesh.verts.index_update()
    bmesh.ops.convex_hull(mesh, input=mesh.verts)
    faces = np.array([[vertex.index for vertex in face.verts] for face in mesh.faces])
    mesh.free()
    volumes = np.linalg.det(arms[faces])
    # Points in a row give triangles without an area, which face no way.
    return np.where(volumes[:, None] > 0, faces, faces[:, ::-1])[np.abs(volumes) > 1e-7 * np.abs(volumes).max()]


def _directions(vectors):
    """Unit vectors, of which no two are parallel."""
    vectors = vectors / norm(vectors)[:, None]
    is_like = norm(np.cross(vectors[:, None], vectors)) < 1e-6
    return vectors[~np.tril(is_like, -1).any(axis=1)]


def _hull_piece(points, faces):
    normals = np.cross(points[faces[:, 1]] - points[faces[:, 0]], points[faces[:, 2]] - points[faces[:, 0]])
    normals /= norm(normals)[:, None]
    sides = {(face[i - 1], face[i]): normal for face, normal in zip(faces, normals, strict=True) for i in range(3)}
    creases = [points[j] - points[i] for (i, j), normal in sides.items() if norm(normal - sides.get((j, i), 0)) > 1e-6]
    return Pieces(points[np.unique(faces)][None], _directions(normals)[None], _directions(np.array(creases))[None])


class Form:
    """A solid with a closed mesh. It is its hull if it is free or convex, and otherwise its triangles.

    Its arrays are about its centre of mass, as it is turned when this is made.
    """

    offset = axis = np.zeros(3)

    def __init__(self, obj):
        bpy.context.view_layer.update()
        self.obj, self.is_jointed, matrix = obj, obj.carom.joint != "FREE", np.array(obj.matrix_world, float)
        self._unturn = np.linalg.inv(matrix[:3, :3])
        points = np.array([vertex.co for vertex in obj.data.vertices], float) @ matrix[:3, :3].T
        faces = np.array([triangle.vertices[:] for triangle in obj.data.loop_triangles])
        volumes = np.linalg.det(points[faces])
        centre = volumes @ points[faces].sum(axis=1) / (4 * volumes.sum())
        self.middle, self.start, points = self._unturn @ centre, matrix[:3, 3] + centre, points - centre
        #: For a mass of 1.
        self.inertia = _inertia(points[faces])
        outer = hull_faces(points)
        self.hull = _hull_piece(points, outer)
        #: Half its least thickness. A hull is as deep in itself as it is thick.
        self.radius, self.reach = depths((self.hull, self.hull))[0] / 2, norm(points).max()
        self.is_convex = not self.is_jointed or abs(volumes.sum()) > 0.9999 * np.linalg.det(points[outer]).sum()
        self.triangles = points[outer if self.is_convex else faces]
        self.pieces = self.hull if self.is_convex else triangle_pieces(self.triangles)

    def turns(self, matrices):
        """How it has turned, for each of its object's matrices."""
        return matrices[..., :3, :3] @ self._unturn

    def holds(self, points):
        """Whether each point is inside a convex one."""
        normals = np.cross(self.triangles[:, 1] - self.triangles[:, 0], self.triangles[:, 2] - self.triangles[:, 0])
        return self.is_convex & (points @ normals.T < dot(self.triangles[:, 0], normals)).all(axis=1)


def _inertia(triangles):
    """Of the tetrahedra between the origin and these."""
    volumes, sums = np.linalg.det(triangles), triangles.sum(axis=1)
    second = np.einsum("n,nki,nkj->ij", volumes, triangles, triangles) + np.einsum("n,ni,nj->ij", volumes, sums, sums)
    second /= 20 * volumes.sum()
    return np.trace(second) * np.eye(3) - second
