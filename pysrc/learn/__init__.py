"""Models, optimisers and the gradient check. NumPy and the standard library only."""
