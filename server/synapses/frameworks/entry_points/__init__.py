"""The code that a manifest names as a command or a plug-in."""
