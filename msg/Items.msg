# The cells that hold one kind of item.

string<=32 name
uint16[<=20000] columns
uint16[<=20000] rows
