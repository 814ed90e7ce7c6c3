# A named number, between a robot and a user's node or on its way down the tree.

string<=32 name
float64 value         # NaN withdraws the name
