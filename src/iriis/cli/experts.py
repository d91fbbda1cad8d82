"""`iriis experts`."""

import typer

from iriis.cli.terminal import complain, counted, inert, out
from iriis.core.experts import FOLDER, Expert
from iriis.core.settings import load_settings

app = typer.Typer(help="Check the experts' folders.", no_args_is_help=True)


@app.command()
def check() -> None:
    """Find every mistake in the experts' folders, or show what each expert is granted."""
    from iriis.experts.compiling import Compilation

    home = load_settings().home
    catalogue = Compilation(home, files_must_exist=True).catalogue
    if catalogue.problems:
        for problem in catalogue.problems:
            complain(problem)
        complain(f"{counted(len(catalogue.problems), 'problem')}.")
        raise typer.Exit(1)
    for expert in catalogue.experts.values():
        _show(expert)
    if catalogue.experts:
        out.print(f"{counted(len(catalogue.experts), 'expert')}, and no problems.")
    else:
        out.print(inert(f"There are no experts. Add one as {home / FOLDER}/NAME/SKILL.md."))


def _show(expert: Expert) -> None:
    grants = expert.grants
    out.print(inert(expert.name + (f" (team {expert.team})" if expert.team else "")), style="bold")
    rows = {
        "servers": sorted(grants.servers),
        "clearance": [grants.clearance],
        "memory": [grants.memory],
        "sources": [source.name for source in grants.sources],
        "peers": sorted(grants.peers - {expert.name}),
        "flows": list(expert.flows),
    }
    for label, values in rows.items():
        out.print(inert(f"  {label:<10} {', '.join(values) or 'none'}"))
    out.print()
