"""How the site shows code, docstrings and tables. pyproject.toml hands these to nbdev."""

import ast
import inspect
import re
from collections.abc import Iterator
from typing import Any

from fastcore.nbio import mk_cell
from nbdev.process import Processor

import cpd_eval as ce


def _public() -> dict[tuple[str, str], Any]:
    """Find what users can call, by its module and name."""
    homes = ce, ce.plots, ce.datasets, ce.datasets.synthetic, ce.ncad
    offered = [getattr(home, name) for home in homes for name in home.__all__]
    return {
        (each.__module__, each.__name__): each
        for each in [*offered, ce.ncad.NCAD]
        if callable(each)
    }


def _call(symbol: Any, name: str) -> str:
    """Show a call without its annotations."""
    if inspect.isclass(symbol) and issubclass(symbol, float | Exception):
        return name
    bare = inspect.Signature(
        [
            parameter.replace(annotation=parameter.empty)
            for parameter in inspect.signature(symbol).parameters.values()
            if parameter.name != "self"
        ]
    )
    return f"{name}{bare}"


def _help(symbol: Any, name: str) -> Iterator[str]:
    """Turn a call and its NumPy docstring into paragraphs of Markdown."""
    yield f"```{{.python .code-overflow-wrap}}\n{_call(symbol, name)}\n```"
    for paragraph in (inspect.getdoc(symbol) or "").split("\n\n"):
        heading = re.match(r"(.+)\n-{3,}\n", paragraph)
        body = paragraph[heading.end() :] if heading else paragraph
        if body.startswith(">>>"):
            body = f"```python\n{body}\n```"
        elif heading:
            body = re.sub(r"(?m)^(\S.*)\n    ", r"\n`\1`\n:   ", body)
        yield from [f"**{heading[1]}**", body] if heading else [body]


def _entry(symbol: Any) -> str:
    """Document a function, or a class with its methods."""
    name = symbol.__name__
    parts = list(_help(symbol, name))
    if inspect.isclass(symbol):
        for method, member in inspect.getmembers(symbol, inspect.isroutine):
            home = getattr(member, "__module__", None) or ""
            if home.startswith("cpd_eval") and not method.startswith("_"):
                parts += _help(member, f"{name}.{method}")
    return "\n\n".join([f"### {name} {{#api-{name}}}", "::: {.api}", *parts, ":::"])


class Exported(Processor):
    """Show each exported cell, and after it the help of its public names.

    A cell marked `exports` is open, as part of the lesson. One marked `export` is
    folded, or left out if it defines no function or class.
    """

    def begin(self) -> None:
        cells, module, public = [], "", _public()
        for cell in self.nb.cells:
            directives = cell.directives_
            if "default_exp" in directives:
                module = f"cpd_eval.{directives['default_exp']}"
            elif directives.keys() & {"export", "exports"}:
                names = [
                    node.name
                    for node in ast.parse(cell.source).body
                    if isinstance(node, ast.FunctionDef | ast.ClassDef)
                ]
                if "exports" in directives:
                    cells.append(cell)
                elif names:
                    listed = ", ".join(f"`{name}`" for name in names)
                    fold = f'#| code-fold: true\n#| code-summary: "Source of {listed}"'
                    cell.source = f"{fold}\n{cell.source}"
                    cells.append(cell)
                cells += [
                    mk_cell(_entry(public[module, name]), "markdown")
                    for name in names
                    if (module, name) in public
                ]
            else:
                cells.append(cell)
        self.nb.cells = cells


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
