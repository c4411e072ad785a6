"""What Blender plays: the bodies' matrices and centres, and the colliders' triangles, frame by frame."""

import bpy
import numpy as np

from ..playback import show


def shown_triangles(objects):
    """Those of the objects and of their instances, in the world, and for each the number of its object."""
    parts, owners = [np.empty((0, 3, 3))], []
    for item in bpy.context.evaluated_depsgraph_get().object_instances if objects else ():
        owner = (item.parent if item.is_instance else item.object).original
        if item.object.type == "MESH" and owner in objects:
            mesh, matrix = item.object.data, np.array(item.matrix_world, float)
            points = np.empty((len(mesh.vertices), 3), np.float32)
            corners = np.empty((len(mesh.loop_triangles), 3), np.uint32)
            mesh.vertices.foreach_get("co", points.ravel())
            mesh.loop_triangles.foreach_get("vertices", corners.ravel())
            parts.append((points @ matrix[:3, :3].T + matrix[:3, 3])[corners])
            owners += [objects.index(owner)] * len(corners)
    return np.concatenate(parts), np.array(owners, int)


def playable(frames):
    """Blender keeps the time in float32."""
    return np.asarray(frames, np.float32).astype(float)


class Film:
    """Samples, in the order in which they were taken. A capsule's centre is its lower one."""

    def __init__(self, balls, moving):
        self._balls, self._moving = balls, moving
        triangles, self.owners = shown_triangles(moving)
        self.frames, self.centres = np.empty(0), np.empty((0, len(balls), 3))
        self.matrices, self.triangles = np.empty((0, len(balls), 4, 4)), np.empty((0, *triangles.shape))

    def take(self, frames):
        """Returns the numbers of the new samples."""
        matrices, triangles = [], []
        for frame in frames.tolist():
            show(frame)
            matrices.append([row[:] for ball in self._balls for row in ball.obj.matrix_world])
            if self._moving:
                triangles.append(shown_triangles(self._moving)[0])
        matrices = np.reshape(matrices, (len(frames), len(self._balls), 4, 4))
        centres = np.einsum("sbij,bj->sbi", matrices[:, :, :3], [(*ball.middle, 1) for ball in self._balls])
        centres += [ball.offset for ball in self._balls]
        triangles = np.reshape(triangles, (len(frames), *self.triangles.shape[1:]))
        self.frames, self.centres = np.append(self.frames, frames), np.concatenate([self.centres, centres])
        self.matrices = np.concatenate([self.matrices, matrices])
        self.triangles = np.concatenate([self.triangles, triangles])
        return np.arange(len(self.frames) - len(frames), len(self.frames))
