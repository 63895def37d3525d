"""The other preprint servers, by way of Europe PMC."""
