"""The command `repro gc`."""

from collections import Counter
from contextlib import closing

import click

from harness.cli import options
from harness.environments.budget import EVICTABLE, KEPT, Budget, readable
from harness.environments.cache import Cache
from harness.reports import json
from harness.spec import values

_SIZE = options.Cleaned("SIZE", lambda text: 0 if text.strip() == "0" else values.size(text))


@click.command("gc")
@click.option("--to", "size", type=_SIZE, help='Such as "5GB".  [default: REPRO_CACHE_BUDGET, or 20GB]')
@click.option("--all", "everything", is_flag=True, help="Also fetched Pythons, index pages and locks.")
@click.option("--dry-run", is_flag=True, help="Show what would be freed.")
@options.json
def command(size: int | None, everything: bool, dry_run: bool, as_json: bool) -> int:
    """Show what the cache holds, and free what was least recently used until the rest fits the budget.

    It is safe while other commands run: what they are using stays. Results are not in the cache.
    """
    if everything and size is not None:
        raise click.UsageError("give --to or --all, not both")
    with closing(Cache()) as cache:
        budget = Budget(cache)
        goal = 0 if everything else cache.budget if size is None else size
        sizes = Counter(budget.kept())
        for entry in budget.entries():
            sizes[entry.name.partition("/")[0]] += entry.size
        freed = Counter(budget.shrink(goal, kept_too=everything, dry_run=dry_run))
    left = {kind: max(sizes[kind] - freed[kind], 0) for kind in (*EVICTABLE, *KEPT)}
    total = sum(left.values())
    if as_json:
        summary = {"path": str(cache.root), "budget": cache.budget, "size": total, "freed": freed.total()}
        click.echo(json.dumps(**summary, dry_run=dry_run, kinds=left))
        return 0
    did = f"{'would free' if dry_run else 'freed'} {readable(freed.total())}, leaving" if freed else "nothing to free:"
    click.echo(f"{did} {readable(total)} in {cache.root}, whose budget is {readable(cache.budget)}")
    if rows := [kind for kind in left if sizes[kind]]:
        click.echo(click.style(f"\n  {'':12}  {'left':>9}  {'freed' if freed else '':>9}".rstrip(), dim=True))
    for kind in rows:
        click.echo(
            f"  {kind:12}  {readable(left[kind]):>9}  {readable(freed[kind]) if freed[kind] else '':>9}".rstrip()
        )
    if total > goal:
        click.echo(f"\nThe rest is in use by another command{'' if everything else ', or goes only with --all'}.")
    elif total and not freed:
        click.echo("\n--to SIZE or --all frees more.")
    return 0
