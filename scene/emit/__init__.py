"""Makes many bodies from one."""
