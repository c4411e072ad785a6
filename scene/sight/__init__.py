"""Keep in Sight: reads a camera's subject, and solves the camera once that has its path."""
