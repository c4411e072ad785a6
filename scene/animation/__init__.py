"""F-curves, actions and frames, and telling the artist's keys from a bake's."""
