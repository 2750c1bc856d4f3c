"""Writes docs/api/ from the public headers. With --check, it only fails if that folder is out of date."""

import itertools
import re
import sys
import textwrap
from collections.abc import Iterable, Iterator
from pathlib import Path

from headers import Declaration, declarations, introduction

ROOT = Path(__file__).resolve().parent.parent
PAGES = ROOT / "docs/api"
INTRODUCTION = """\
# API reference

All that `#include <reckon/reckon.h>` declares, in the namespace `reckon`. `tools/api_reference.py` writes these pages
from the headers. [The C++ library](../library.md) and [the guide](../guide.md) show how the parts fit together.
"""


def fenced(code: str) -> str:
    return f"```cpp\n{code.rstrip()}\n```\n"


def prose(comment: str) -> Iterator[str]:
    """A comment's indented lines are an example."""
    for is_example, lines in itertools.groupby(comment.splitlines(), lambda line: line.startswith("  ")):
        text = "\n".join(lines).strip("\n")
        if is_example:
            yield fenced(textwrap.dedent(text))
        elif text:
            yield re.sub(r"(`[^`]*`)|([*<\\]|^[-+#>])", lambda m: m[1] or "\\" + m[2], text, flags=re.MULTILINE) + "\n"


def entries(found: Iterable[Declaration]) -> list[list[Declaration]]:
    """A comment is for a function and its overloads, unless it speaks of several. Those without one stay together."""
    groups: list[list[Declaration]] = []
    for each in found:
        first = groups[-1][0] if groups and not each.comment and not each.follows_gap else None
        if first and (each.name == first.name or re.match(r"$|These |Both |The next ", first.comment)):
            groups[-1].append(each)
        else:
            groups.append([each])
    return groups


def listed(found: Iterable[Declaration]) -> str:
    return ", ".join(f"`{name}`" for name in dict.fromkeys(each.name for each in found))


def section(header: Path) -> Iterator[str]:
    text = header.read_text()
    yield f"## {header.name}\n"
    yield from prose(introduction(text))
    for entry in entries(declarations(text)):
        yield f"### {listed(entry)}\n"
        yield from prose(entry[0].comment)
        yield fenced("".join(each.code for each in entry))


def link(header: Path, page: str = "") -> str:
    return f"[{header.name}]({page}#{header.name.replace('.', '')})"


def included_by(header: Path) -> set[Path]:
    names = re.findall(r'^#include "(.+)"', header.read_text(), re.MULTILINE)
    return {ROOT / "include" / name for name in names}


def public_headers() -> list[Path]:
    """Those that reckon.h brings in. The rest are for another language's binding."""
    found: set[Path] = set()
    pending = included_by(ROOT / "include/reckon/reckon.h")
    while pending:
        found |= pending
        pending = set().union(*map(included_by, pending)) - found
    return sorted(found)


def pages() -> dict[str, str]:
    result, index = {}, [INTRODUCTION]
    for folder, group in itertools.groupby(public_headers(), lambda header: header.parent.name):
        page, own = f"{folder}.md", list(group)
        top = [f"# reckon/{folder}\n", f"[All names](README.md). Here: {', '.join(map(link, own))}.\n"]
        result[page] = "\n".join([*top, *itertools.chain(*map(section, own))])
        index.append(f"## [{folder}]({page})\n")
        names = {header: listed(declarations(header.read_text())) for header in own}
        index.append("".join(f"- {link(header, page)}: {names[header]}\n" for header in own if names[header]))
    return result | {"README.md": "\n".join(index)}


def main(arguments: list[str]) -> str | None:
    wanted = pages()
    present = {path.name: path.read_text() for path in PAGES.glob("*.md")}
    if arguments == ["--check"]:
        return None if present == wanted else "docs/api/ is out of date. ./run lint --fix writes it again."
    for name in present.keys() - wanted.keys():
        (PAGES / name).unlink()
    for name, text in wanted.items():
        (PAGES / name).write_text(text)
    return None


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
