# What one robot knows of the values that travel along the tree. Each message is complete.

uint32 boot           # drawn at random when the sender started
uint32 serial         # counts its ticks since then
uint32 parent         # 0 at the leader, whose totals are the whole group's
Value[<=8] announced  # by the leader
Total[<=8] totals     # over the sender and all below it
