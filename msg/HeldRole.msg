# One role that a robot holds. Roles are named as in the scenario; see docs/roles.md.

string<=160 name
string<=128 goal
string<=160 superior            # empty for the root
string<=160[<=16] subordinates

# How the role stands with its superior's present attempt:
#   idle      it is not in the superior's plan
#   ready     it is in the plan but its turn has not come, so it prepares and waits
#   asked     it is to reach its goal now
#   reached   it has reported success
#   holding   it keeps its goal reached while the plan goes on
#   failed    it has reported failure
string<=16 state

string<=160[<=16] plan          # the subordinates, in the order of its own present attempt
uint32 step                     # how many of those have reported success
uint32 request                  # the number of the superior's attempt that `state` is about
uint32 hops                     # the radio distance to the superior's holder
uint32 attempt                  # the number of its own present attempt; a lower `request` is out of date
