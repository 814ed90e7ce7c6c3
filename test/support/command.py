"""The command line, in the test's own process."""

from click.testing import CliRunner

from swarm_spi.cli import cli


def invoke(line, status=0):
    result = CliRunner().invoke(cli, line.split(), catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result
