"""Public datasets: the catalogue, downloads, and a converter per publisher format."""
