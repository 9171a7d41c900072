"""Check the rendered site and the README: no dead link, nothing from another host."""

import re
import sys
from functools import cache
from html.parser import HTMLParser
from pathlib import Path
from urllib.parse import unquote, urlsplit

ROOT = Path(__file__).resolve().parent.parent
SITE = ROOT / "_docs"


class Page(HTMLParser):
    def __init__(self, file):
        super().__init__()
        self.ids, self.addresses, self.bare_images = set(), [], 0
        self.feed(file.read_text("utf-8"))

    def handle_starttag(self, tag, attributes):
        given = dict(attributes)
        self.ids.add(given.get("id"))
        self.addresses += [(tag, given[k]) for k in ("href", "src") if given.get(k)]
        self.bare_images += tag == "img" and not given.get("alt")


page = cache(Page)


def faults_of(file):
    if re.search(r"\]\([\w/.]+\.(html|ipynb)", file.read_text("utf-8")):
        yield "a link is shown as text"
    if page(file).bare_images:
        yield "a figure has no alt text"
    for tag, address in page(file).addresses:
        parts = urlsplit(address)
        if parts.netloc and tag != "a":
            yield f"loads {address}"
        if parts.netloc or parts.scheme:
            continue
        target = (file.parent / unquote(parts.path)).resolve() if parts.path else file
        if not target.is_file() or SITE not in target.parents:
            yield f"dead link {address}"
        elif parts.fragment and unquote(parts.fragment) not in page(target).ids:
            yield f"dead anchor {address}"


def faults():
    sidebar = (ROOT / "nbs/_quarto.yml").read_text("utf-8").split()
    for source in [*(ROOT / "nbs").rglob("*.ipynb"), *(ROOT / "nbs").glob("*.md")]:
        name = source.relative_to(ROOT / "nbs")
        if ".ipynb_checkpoints" not in name.parts:
            if name.as_posix() not in sidebar:
                yield f"{name}: not in the sidebar"
            for fault in faults_of(SITE / name.with_suffix(".html")):
                yield f"{name}: {fault}"
    for style in SITE.rglob("*.css"):
        if re.search(r"""(url\(|@import)\s*["']?https?:""", style.read_text("utf-8")):
            yield f"{style.name}: loads from another host"
    readme = (ROOT / "README.md").read_text("utf-8")
    for address in re.findall(r'(?:\]\(|src=")([^)"#]+)', readme):
        if not urlsplit(address).scheme and not (ROOT / address).exists():
            yield f"README.md: dead link {address}"


if __name__ == "__main__":
    sys.exit("\n".join(faults()) or None)
