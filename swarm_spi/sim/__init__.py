"""A whole swarm in one process, and experiments made of many such runs."""
