"""Keep in Sight: brings a Follow body in along the line to its subject."""
