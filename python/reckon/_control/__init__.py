"""Branches, loops, and ops that call Python."""
