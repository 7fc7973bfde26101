"""Write a network with its predictions for Gephi, and its actors' embeddings."""

from tiecast.pipeline.job import run_job
from tiecast.report.export import write_export

run_job(write_export)
