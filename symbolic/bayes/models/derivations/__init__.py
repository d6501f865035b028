"""The steps from a prior and a likelihood to the posterior, the evidence and the predictive law."""
