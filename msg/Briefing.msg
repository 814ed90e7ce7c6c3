# One robot's part in the roles, sent on every tick. Each message is complete, so any may be lost.
# A set of roles has one bit for each, by its number.

uint32 chart          # a checksum of the scenario's roles; other charts are ignored
uint32 boot           # drawn at random when the sender started
uint32 serial         # counts its ticks since then

# To its parent
uint8 held            # the branch that it holds or last held; 0 for none
uint8 job             # the role that the forecast is for
int8 result           # of the request below: 1 reached, -1 given up, 0 too early to say
uint32 superior       # the boot of the parent that made the request
uint32 request
float32 forecast
uint64 fits           # the roles whose whole branch its subtree has room for

# To its children
uint64 reserved       # the roles whose goals nobody may reach unless asked to
Duty[<=64] duties

# To both
Tally[<=4] tallies
