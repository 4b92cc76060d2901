"""`synapses languages`."""

import json

import click

from synapses.languages import catalog


@click.command()
@click.option("--json", "as_json", is_flag=True, help="Print a list of objects.")
def languages(as_json: bool) -> None:
    """List the languages, and how deeply each is understood.

    \b
    Tiers:
      0  calls are resolved through scopes, imports and inferred types
      1  calls are resolved across files, with receiver types where they are declared
      2  top-level definitions and imports
    """
    found = sorted(catalog.languages().values(), key=lambda language: (language.tier, language.name))
    if as_json:
        fields = ("name", "tier", "title", "extensions", "file_names")
        click.echo(json.dumps([{field: getattr(language, field) for field in fields} for language in found], indent=2))
        return
    width = max(len(name) for name in ("Language", *catalog.languages()))
    click.echo(f"{'Language':{width}}  Tier  Files")
    for language in found:
        click.echo(
            f"{language.name:{width}}  {language.tier:<4}  {' '.join(language.extensions + language.file_names)}"
        )
