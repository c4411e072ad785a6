"""Read, solve and diagnose: the stages that the bake, the preview and the solver share."""
