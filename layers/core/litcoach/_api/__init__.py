"""The Python functions that the package exports."""
