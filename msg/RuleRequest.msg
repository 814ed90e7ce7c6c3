# Asks one robot to publish its rule table, as RulePages.

uint32 robot    # id
