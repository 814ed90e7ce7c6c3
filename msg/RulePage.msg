# Part of one robot's rule table, sent only in answer to a RuleRequest.
# A table travels in pages, because one lost fragment of a large datagram can stall a receiver.

uint32 robot    # id
uint32 known    # how many rules the robot has
uint32 first    # the place in the table of this page's first rule
bool last       # whether this page ends the table
Rule[<=8] rules
