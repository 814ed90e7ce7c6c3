# One robot's own account of itself. Robots are named by id; 0 means none.

uint32 id
string<=32 name
Pose pose

# Its place in the hierarchy
string<=16 state            # such as leading, following or alone; empty with no hierarchy
uint32 leader
uint32 parent               # 0 for a leader
uint32[<=64] children
uint32[<=64] uppers         # the parent or, with pruning off, every neighbour nearer the leader
uint32[<=64] neighbours     # robots that it hears and that hear it
float32[<=64] quality       # for each neighbour, the share of its beacons that arrive

# Its work
string<=64 role
string<=128 subgoal         # the goal that it is pursuing now
float32 forecast            # its estimate of the chance of reaching that goal
bool sharing                # whether it pools experience with the others
uint32 step                 # moves made in this run
float64 reward              # earned since it booted
string<=256 last_rule       # the rule behind its last action; empty if none chose it

string<=128 stopped         # why it is not moving; empty if it is
string<=128[<=8] problems

uint8[<=32] auth    # its signature, on hardware; see docs/security.md

string<=128 learner         # the name of the learner that it runs, if any
string<=128 controller      # the name of its controller

# What `role` says in words
string<=128 role_name       # the role that it holds or helps with
bool helps                  # it helps with that role, and does not hold it
string<=128[<=64] hosted    # the roles below its own that it carries out itself

ReportedValue[<=32] reports
uint32 table_size           # entries in its copy of the shared table
uint64 table_digest         # equal on robots whose copies agree
string<=256 failure         # where and how its controller has failed; empty if it has not
string<=128 subgoal_name    # with roles, the goal that `subgoal` names, without any further words
float64[<=32] path          # x and y of the next corners of the path that it is driving along
HeldRole[<=64] roles        # every role that it holds
