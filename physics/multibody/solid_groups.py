"""Chooses which solids start in one engine.

Solids in one engine share its steps, so each has a slight effect on the others, which tumbling magnifies. Those that
are apart get an engine each, and then move just as they would alone. Many engines would be slow, though.
"""

from collections.abc import Sequence

import numpy as np

from ..core.graphs import components
from ..queries.sphere_grid import overlapping_spheres
from ..stepped.traveller import Traveller

#: A count: with more separate groups of solids than this, all that have no directed solid share one engine.
MOST_SOLID_GROUPS = 8
# In reaches: the radius of a solid's sphere. Solids whose spheres overlap at their launch start as one group.
_TOGETHER = 1.25
# The label of those that share an engine.
_SHARED = -1


def starting_groups(bodies: Sequence[Traveller]) -> dict[Traveller, int]:
    """Returns a label for each solid. Those with the same label start in the same engine."""
    solids = {body: body.solid for body in bodies if body.solid}
    centres = np.array([body.position for body in solids]).T
    reaches = _TOGETHER * np.array([solid.shape.reach for solid in solids.values()])
    starts, layers = np.array([body.start for body in solids]), np.array([body.layers for body in solids])
    a, b = links = np.array(overlapping_spheres(centres, reaches, centres, reaches))
    labels = components(links[:, (starts[a] == starts[b]) & (layers[a] & layers[b] != 0)], len(solids))
    if len(np.unique(labels)) > MOST_SOLID_GROUPS:
        directed = labels[[solid.is_directed for solid in solids.values()]]
        labels = np.where(np.isin(labels, directed), labels, _SHARED)
    return dict(zip(solids, labels.tolist(), strict=True))
