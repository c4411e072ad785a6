"""Still triangles, and the spatial indices that find them."""
