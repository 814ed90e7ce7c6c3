"""``roles: auto``: the swarm finds its sub-goals while it runs.

Every robot records its steps and passes them along the tree (``history``). The leader looks in them
for events of one robot that lead to another's reward (``causes``), tries those as roles, and keeps
the ones that pay (``review``). ``service`` carries both the steps and the decisions.
"""
