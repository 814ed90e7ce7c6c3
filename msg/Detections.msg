# The items that a robot's own detector sees now. Publish it on the robot's `detections` topic at
# least twice a second, also when there are none. Each message replaces the one before.

string<=32[<=256] kinds   # each one of the task's kinds of item, such as food
float32[<=256] x          # metres ahead of the middle of the robot's axle
float32[<=256] y          # metres to its left
