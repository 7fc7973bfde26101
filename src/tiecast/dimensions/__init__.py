"""Social dimensions: EdgeCluster and the other embeddings."""
