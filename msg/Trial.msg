# One experiment on hardware. Nothing that was learned in one trial reaches another.

string<=64 name
uint64 seed
uint32 scenario     # checksum of the scenario that it runs
uint32 lessons      # checksum of the files that its robots start from; 0 if they start fresh
