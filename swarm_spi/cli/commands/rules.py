import json
from dataclasses import asdict
from pathlib import Path

import click

from swarm_spi.cli import options
from swarm_spi.common.text import counted


@click.command("rules")
@click.argument("saved", metavar="DIR", type=click.Path(exists=True, path_type=Path))
@click.option("--robot", "names", multiple=True, metavar="NAME", help="Show this robot.")
@click.option("--all", "everything", is_flag=True, help="Show every rule of every robot.")
@options.as_json
def command(saved: Path, names: tuple[str, ...], everything: bool, as_json: bool) -> None:
    """Print what was learned: the tree of goals, and the rules that make 90% of the decisions.

    DIR is a folder written by run --save, or one robot's file in it.
    """
    from swarm_spi.cli import terminal
    from swarm_spi.cli.rulebook import chain_table, goal_tree, saved_chains
    from swarm_spi.learning import storage
    from swarm_spi.roles.discovery.report import roles_in_yaml
    from swarm_spi.roles.rules import saved_rules
    from swarm_spi.roles.tree import found_roles

    files = storage.files_in(saved) if saved.is_dir() else [saved]
    chosen = [storage.file_of(files[0].parent, name.strip("/")) for name in names]
    shown = chosen or (files if everything or as_json else files[:1])
    learned = {path: storage.read(path) for path in shown}
    chains = {p: saved_chains(p, learned[p]) for p in shown if learned[p].learner == "chains"}
    rules = {p: chains[p].rules() if p in chains else saved_rules(p, learned[p]) for p in shown}
    if as_json:
        click.echo(json.dumps({path.stem: list(map(asdict, rules[path])) for path in shown}))
        return
    console = terminal.console()
    if not console.is_terminal:
        console.width = 10_000  # one rule to a line, for grep
    for path in shown:
        heading = f"{path.stem}, learner {learned[path].learner}"
        if path in chains:
            console.print(chain_table(heading, chains[path]))
        else:
            console.print(goal_tree(heading, rules[path], everything))
        if (roles := found_roles(path, learned[path])) is not None:
            console.out(roles_in_yaml(roles), highlight=False)
    if not chosen and (others := len(files) - len(shown)):
        console.out(f"{counted(others, 'more robot')}: see --robot and --all", style="dim")
