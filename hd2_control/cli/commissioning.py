"""Commands for the physical robot."""

COMMANDS = ()
