# What the robots of one subtree contribute under one name.

string<=32 name
float64 sum
float64 minimum
float64 maximum
uint32 count          # how many robots contribute
