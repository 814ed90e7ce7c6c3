# A place on the floor. The world frame's origin is the arena's outer corner.

float64 x    # metres
float64 y    # metres
float64 yaw  # radians, anticlockwise from the x axis
