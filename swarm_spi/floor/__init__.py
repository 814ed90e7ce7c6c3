"""Robots that drive on a floor, real or in Gazebo, with no ROS and no clock: time is passed in.

A ``Pilot`` joins a robot's mind to its body.

An operator's ``Desk`` gives orders, and each robot's ``Permission`` decides which of them let it
move. Orders carry no decision of the swarm's. Simulations obey the same ones.
"""
