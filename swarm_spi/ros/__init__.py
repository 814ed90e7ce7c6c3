"""The swarm as ROS 2 nodes: the only package that imports rclpy.

``isolation``, ``plan`` and ``launcher`` need no ROS themselves; they prepare and start processes.
"""
