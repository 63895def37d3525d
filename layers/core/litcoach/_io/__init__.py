"""The world outside: settings, the clock, the network and the store."""
