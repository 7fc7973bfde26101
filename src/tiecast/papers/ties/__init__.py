"""Tang, Lou & Kleinberg, "Inferring Social Ties across Heterogeneous Networks" (WSDM 2012)."""
