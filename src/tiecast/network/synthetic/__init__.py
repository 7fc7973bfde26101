"""Seeded synthetic networks."""

from tiecast.network.synthetic.demo import generate
from tiecast.network.synthetic.power_law import power_law_network

__all__ = ["generate", "power_law_network"]
