from typing import Annotated

import typer

Json = Annotated[bool, typer.Option("--json", help="Print one JSON object a line.")]
DocumentId = Annotated[str, typer.Argument(metavar="ID", help="A document's ID, or its first few characters.")]
