# From a robot's node to its guard. Without a recent one, the guard passes no command at all.

float64 speed       # metres a second
float64 turn_rate   # radians a second
string<=128 hold    # why the base must not move, even by hand; empty if it may
