# The scenario's scripted faults as they stand now. Each message replaces the one before.

uint32[<=5000] down        # ids of the robots that are dead
uint32[<=5000] apart       # these hear each other and nobody else
uint32[<=5000] rebooted    # ids of those that have been restarted
uint16[<=5000] reboots     # how often each of them has
