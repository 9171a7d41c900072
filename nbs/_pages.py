"""How the site shows docstrings and tables. pyproject.toml hands these to nbdev."""

import inspect
import re
from typing import Any


class Doc:
    """Show a function's call, without its annotations, and its NumPy docstring."""

    def __init__(self, sym: Any, name: str | None = None, title_level: int = 3) -> None:
        self.symbol, self.name = sym, name or sym.__qualname__

    def _call(self) -> str:
        try:
            parameters = inspect.signature(self.symbol).parameters.values()
        except ValueError:  # a subclass of a built-in type
            return self.name
        bare = [
            parameter.replace(annotation=parameter.empty) for parameter in parameters
        ]
        return f"{self.name}{inspect.Signature(bare)}"

    def _repr_markdown_(self) -> str:
        parts = []
        for paragraph in (inspect.getdoc(self.symbol) or "").split("\n\n"):
            heading = re.match(r"(.+)\n-{3,}\n", paragraph)
            body = paragraph[heading.end() :] if heading else paragraph
            if body.startswith(">>>"):
                body = f"```python\n{body}\n```"
            elif heading:
                body = re.sub(r"(?m)^(\S.*)\n    ", r"\n`\1`\n:   ", body)
            parts += [f"**{heading[1]}**", body] if heading else [body]
        call = f"```python\n{self._call()}\n```"
        return "\n\n".join([f"### {self.name}", "::: {.api}", call, *parts, ":::"])


def tables(cell: Any) -> None:
    """Pass HTML outputs through as they are. Otherwise Quarto loads jQuery for them."""
    for output in cell.get("outputs", []):
        data = output.get("data", {})
        if "text/html" in data:
            html = re.sub(r"(?s)<style.*?</style>", "", "".join(data.pop("text/html")))
            html = html.replace(
                'border="1" class="dataframe"', 'class="table table-sm"'
            )
            data["text/markdown"] = f'```{{=html}}\n<div class="wide">{html}</div>\n```'
