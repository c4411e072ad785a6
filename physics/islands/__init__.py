"""The stepped engine's solvers. An island is a group of bodies in lasting contact, which is stepped as one."""
