"""`contractlint compare`"""

import click

from contractlint.cli import output as shared


@click.command("compare", short_help="Compare declarations of one contract, with no config.")
@click.argument("references", metavar="REF...", nargs=-1, required=True, type=click.Path())
@click.option("--field", metavar="PATH", default="", help="Compare only this field, such as messages[].role.")
@click.option("--against", metavar="REV", help="Compare one REF with itself at this git revision.")
@shared.format_option
@shared.output_option
def command(
    references: tuple[str, ...], field: str, against: str | None, format_: str, output: str | None
) -> int:
    """Compare declarations of one contract, with no config.

    A REF is a path, relative to this folder, then `#` and a name in that file.

    \b
      contractlint compare src/api.ts#Message openapi.yaml#Message
      contractlint compare models.py#Chat 'openapi.yaml#POST /chat' --field role
      contractlint compare src/events.rs#Event --against v1.0
    """
    from contractlint.comparing import compare

    return shared.emit_report(compare(".", references, field, against), ".", format_, output)
