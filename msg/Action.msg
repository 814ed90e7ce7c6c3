# A robot's answer to a Percept, repeated until the next Percept comes.
# It is carried out only if run and step are those of the current Percept, so never twice.

uint32 robot    # id
uint32 run      # 0 asks for the current Percept
uint32 step
int16 action    # an index into the task's actions, or -1 to stay still
