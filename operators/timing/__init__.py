"""The operators that change how time runs."""
