"""Real processes and a real node for tests, each with a deadline."""

import os
import signal
import subprocess
import sys
import time
from contextlib import contextmanager, suppress

COMMAND = (sys.executable, "-m", "swarm_spi")


def eventually(condition, seconds=60, period=0.1):
    """The first true value of ``condition()``."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, f"still {value!r} after {seconds} s"
        time.sleep(period)
    return value


@contextmanager
def started(*command, **options):
    """A child process, killed with all of its session when the block ends."""
    child = subprocess.Popen(list(map(str, command)), start_new_session=True, text=True, **options)
    with child:
        try:
            yield child
        finally:
            with suppress(ProcessLookupError):
                os.killpg(child.pid, signal.SIGKILL)


@contextmanager
def ros_node(name="test"):
    """A node in a context of its own."""
    import rclpy
    from rclpy.signals import SignalHandlerOptions

    context = rclpy.Context()
    rclpy.init(args=[], context=context, signal_handler_options=SignalHandlerOptions.NO)
    node = rclpy.create_node(name, context=context)
    try:
        yield node
    finally:
        node.destroy_node()
        context.shutdown()
