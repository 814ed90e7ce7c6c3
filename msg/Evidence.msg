# Experiences for any neighbour with the same kind of learner. The packet stays under 1,000 bytes.

uint32 signature      # differs between learners whose experience must not mix
uint32 known          # how many experiences the sender could pass on; few, if it is new
Experience[<=64] experiences
