"""What workers share: a store, and the cache and rate limits that are built on it."""
