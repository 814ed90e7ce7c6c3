# The station that a robot has chosen, told to its neighbours. Times are in steps from now.

uint16 station      # its place in the task's list, from 0
uint16 arrival      # when the robot expects to dock; 0 once it has
uint16 departure    # when it expects to leave
