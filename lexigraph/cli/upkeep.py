"""Commands that keep a workspace up to date and whole."""

from typing import Annotated

from typer import Argument, Exit, Option, Typer

import lexigraph
from lexigraph.cli import output
from lexigraph.cli.options import Database, Json, Neo4jOption, WorkspaceOption
from lexigraph.cli.wording import worded

app = Typer()


@app.command()
def sync(
    name: Annotated[str | None, Argument(help="A source. Default: every one that came from files.")] = None,
    dry_run: Annotated[bool, Option("--dry-run", help="Only say what would change.")] = False,
    workspace: WorkspaceOption = None,
    as_json: Json = False,
) -> None:
    """Make sources match their files again: added, edited and deleted."""
    with lexigraph.Workspace(workspace) as ws:
        done = ws.sync(name, dry_run=dry_run)
    if as_json:
        output.print_json(done)
    else:
        for line in [_changes(one) for one in done if not one.failure] if done else ["No source came from files."]:
            output.say(line)
        if dry_run:
            output.say("This was a dry run, so nothing was stored.")
    output.fail_with({f"`{one.name}` was not synced.": one.failure for one in done})


def _changes(source: "lexigraph.Synced") -> str:
    kinds = {"added": source.added, "edited": source.edited, "deleted": source.deleted}
    said = [f"{kind} {output.first_of(names)}" for kind, names in kinds.items() if names]
    return f"{source.name}: {'; '.join(said) or ('read again' if source.changed else 'up to date')}."


@app.command()
def update(
    dry_run: Annotated[bool, Option("--dry-run", help="Only say what would be done.")] = False,
    workspace: WorkspaceOption = None,
    as_json: Json = False,
) -> None:
    """Link, count and retrain whatever is stale, with each run's own settings."""
    with lexigraph.Workspace(workspace) as ws:
        steps = ws.update(dry_run=dry_run)
    if as_json:
        output.print_json(steps)
    else:
        for line in [_said(step, dry_run) for step in steps] or ["Everything is up to date."]:
            output.say(line)
    output.fail_with({f"`{step.name}` was not trained again.": step.failure for step in steps})


def _said(step: "lexigraph.Step", dry_run: bool) -> str:
    if step.action == "skip":
        done = f"Cannot train `{step.name}` again"
    elif step.action == "link":
        done = f"{'Would link' if dry_run else 'Linked'} `{step.name}`"
    elif step.action == "count":
        done = f"{'Would count' if dry_run else 'Counted'} `{step.name}` again"
    elif step.result:
        done = f"Trained `{step.name}` again as `{step.result}`"
    else:
        done = f"{'Would' if dry_run else 'Tried to'} train `{step.name}` again"
    return f"{done}: {step.reason}."


@app.command()
def check(workspace: WorkspaceOption = None, as_json: Json = False) -> None:
    """Verify every stored file, and say how to repair any that is damaged."""
    with lexigraph.Workspace(workspace) as ws:
        found = ws.check()
    if as_json:
        output.print_json({"ok": found.ok, "files": found.files, "bytes": found.bytes, "damaged": found.damaged})
    elif found.ok:
        output.say(f"{ws.path} is whole: {found.files:,} files, {found.bytes / 1e6:,.0f} MB.")
    else:
        for damage in found.damaged:
            output.say(worded(damage.message))
    if not found.ok:
        count = len(found.damaged)
        output.warn(f"Error: {ws.path} has {count:,} damaged file{'' if count == 1 else 's'}.")
        raise Exit(1)


@app.command()
def repair(
    neo4j: Neo4jOption = None, database: Database = None, workspace: WorkspaceOption = None, as_json: Json = False
) -> None:
    """Write a lost or damaged lexigraph.json again, and clear damaged files that can be done without."""
    with lexigraph.Workspace(workspace) as ws:
        repaired = ws.repair(neo4j, database)
    summary = f"Repaired {ws.path}." if repaired else f"The settings and caches of {ws.path} need no repair."
    output.result({"repaired": repaired}, summary, as_json)
