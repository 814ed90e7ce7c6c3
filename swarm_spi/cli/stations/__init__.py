"""What ``run``, ``compare`` and ``rules`` do for station scenarios and rule chains."""
