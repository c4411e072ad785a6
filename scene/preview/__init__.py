"""The live path in the viewport."""
