"""The serial link to the HD2."""
