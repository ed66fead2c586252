"""Very large sparse Gaussian graphical models."""
