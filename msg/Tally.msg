# What a role has learned about one order of its sub-goals.

uint32 hits         # how often the role's goal followed
uint32 trials
uint32 misses       # trials since the last hit
uint8 role
uint8[<=8] plan     # the subordinate roles, in order
