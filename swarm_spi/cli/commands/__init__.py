"""One module for each sub-command, holding it as ``command``."""
