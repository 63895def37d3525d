"""Checking that the services, the cache and a deployed stack still do as the code assumes."""
