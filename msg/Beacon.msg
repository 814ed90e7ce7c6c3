# What a robot tells its neighbours on every tick; docs/protocol.md has the rules.
# A tag is a hash of a robot's id and boot. Fields are ordered by width, to avoid padding.

uint64 term            # rises with every change of leader
uint64 rival           # a term that the leader must move to, to absorb a smaller group, or 0
uint32 id
uint32 boot            # drawn at random when the sender started
uint32 counter         # the sender's ticks since then
uint32 leader
uint32 leader_boot
uint32 sequence        # the latest tick of the leader's term that the sender knows of
uint32 parent          # the tag of the chosen parent, or 0
uint32 duplicate       # an id that the sender hears two robots use, or 0
uint32 duplicate_boot  # the boot of the one that should stand aside
uint16 hops            # tree links between the sender and the leader
uint16 distance        # radio links between them
uint16 weight          # robots in the sender's subtree
uint16 size            # robots in the group, by the leader's count
uint16 gain            # how much more central than the leader the sender is, or 0
uint8 rank             # the leader's wish to lead: 0 never, 1 allow, 2 prefer
uint8 admitted         # under a link limit, the first this many of `heard` are the children
int8 room              # 1 if the sender would admit another child, -1 if it is turning one away
bool counted           # whether `size` has settled
uint32[<=64] heard     # the tags of the robots that the sender hears
uint8[<=32] behind     # one bit per robot with a shortest path to the leader through the sender
uint8[<=32] beside     # the same, for paths at most one hop longer than the shortest
