"""The Python interface. The commands call these same functions."""
