"""Gazebo's world, topics and processes, generated from a scenario. Nothing is fetched."""
