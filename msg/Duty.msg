# What a parent asks of one child. Roles are numbered from 0, the root, superiors first.

uint32 robot
uint32 request    # reach the job's goal now, and answer with this number; 0 for not yet
uint8 role
bool helper       # the child helps with that role, but does not hold it
uint8 job         # the role whose goal the child works on
