"""What every stage shares: seeds, compiled kernels, threads and the atomic writer."""
