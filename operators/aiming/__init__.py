"""The operators that aim a body: the Aim tool, the gizmo's drag and the solver."""
