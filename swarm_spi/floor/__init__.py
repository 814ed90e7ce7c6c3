"""Operating robots on a real floor, with no ROS and no clock: time is passed in.

An operator's ``Desk`` gives orders, and each robot's ``Permission`` decides which of them let it
move. Orders carry no decision of the swarm's. Simulations obey the same ones.
"""
