"""What every namespace is built on: tensors, graphs, variables and sessions. Nothing here imports a namespace."""
