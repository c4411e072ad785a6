"""The bake from end to end, and all that writes, keeps or clears its keys."""
