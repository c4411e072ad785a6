"""Looks for breaches of the promise in what Blender plays. It shares no code with the add-on."""
