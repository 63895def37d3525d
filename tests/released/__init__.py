"""What earlier releases wrote and offered, which every later release must honour."""
