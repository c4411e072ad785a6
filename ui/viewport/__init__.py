"""What is drawn in the 3D viewport: the preview and the gizmo."""
