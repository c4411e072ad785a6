"""A sphere against still triangles: overlap, contacts, depenetration and the sphere cast."""
