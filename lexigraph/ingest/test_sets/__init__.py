"""The files that `evaluate` scores a model on."""
