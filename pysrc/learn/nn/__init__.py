"""Neural networks: layers, losses, optimisers and the multilayer perceptron."""
