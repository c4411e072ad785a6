"""The shooting solver, which finds the launches and the nudges that take bodies to their goals."""
