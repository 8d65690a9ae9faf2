"""The commands, one a module, and the options that they share."""
