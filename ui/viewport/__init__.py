"""What is drawn in the 3D viewport: the preview, the gizmo and the joints."""
