"""The shooting solver, which finds launches that reach a target."""
