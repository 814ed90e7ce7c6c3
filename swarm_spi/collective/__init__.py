"""What the tree is for: roles, shared evidence, values down and sums up, cell claims."""
