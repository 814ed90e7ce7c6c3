from hypothesis import settings
from support.chaos import Chaos

TestChaos = Chaos.TestCase
TestChaos.settings = settings(max_examples=200, stateful_step_count=20)
