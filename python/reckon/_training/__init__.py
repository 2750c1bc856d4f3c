"""Optimizers, checkpoints, losses, metrics and summaries."""
