# Something that is wrong with a robot, and what to do about it.

string<=160 problem
string<=256 remedy
