"""One factor-graph engine: the model, belief propagation and learning."""
