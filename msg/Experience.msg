# One thing that one robot has lived through, in its learner's own encoding.

uint32 origin         # names one life of one robot
uint32 serial         # counts that life's experiences
uint8[<=800] record
