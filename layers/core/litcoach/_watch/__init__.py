"""What is new since last time: a layer above the scan, which stays stateless."""
