"""Reads the declarations of a public header. It is no C++ parser, and leans on the layout of clang-format."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

NOT_CODE = re.compile(r"""//.*|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\])'""")
TEMPLATE = re.compile(r"\A\s*template <.*\n(\s*requires .*\n)?")
CLASS = re.compile(r"\s*(?:class|struct) (?:\[\[\w+]] )?\w+[^;(]*\{")
FORWARD = re.compile(r"\s*(friend )?(class|struct) \w+;")
NAMES = [
    re.compile(r"^(?:class|struct|enum class|using|concept) (?:\[\[\w+]] )?(\w+)"),
    re.compile(r"^(?:inline |extern )?const(?:expr)? [^(=]*?(\w+)(?: =|;|\{)"),
    re.compile(r"(operator[^(]+|\w+)\("),
]


@dataclass(frozen=True)
class Declaration:
    name: str  # With its namespace under `reckon`.
    comment: str  # Without the slashes.
    code: str  # Without bodies and private members.
    follows_gap: bool


def blanked(text: str) -> str:
    """With spaces for its comments and literals, whose brackets do not count."""
    return NOT_CODE.sub(lambda match: " " * len(match[0]), text)


def depth(code: str) -> int:
    return sum(map(code.count, "({[")) - sum(map(code.count, ")}]"))


def statements(text: str) -> Iterator[str]:
    """Each whole declaration, and each other line by itself."""
    pending = ""
    for line in text.splitlines(keepends=True):
        pending += line
        code = blanked(pending).strip()
        is_line = re.fullmatch(r"|#.*|namespace .*\{|}|(public|protected|private):", code)
        if is_line or (depth(code) == 0 and code.endswith((";", "}"))):
            yield pending
            pending = ""
    if pending:
        raise ValueError(f"This declaration does not end:\n{pending}")


def without_body(function: str) -> str:
    code = blanked(function)
    start = next(mark for mark in re.finditer(r"\s+(: |\{)", code) if depth(code[: mark.start()]) == 0)
    return function[: start.start()] + ";" + function[len(code.rstrip()) :]


def without_private(definition: str) -> str:
    """A private virtual function stays, since a subclass overrides it."""
    lines = definition.splitlines(keepends=True)
    first = next(i for i, line in enumerate(lines) if blanked(line).rstrip().endswith("{")) + 1
    shown, label, lead, is_private = "", "", "", False
    for member in statements("".join(lines[first:-1])):
        code = blanked(member).strip()
        if not code:
            lead += member
        elif code in ("public:", "protected:", "private:"):
            label, lead, is_private = lead + member, "", code == "private:"
        elif FORWARD.match(code) or (is_private and "virtual " not in code):
            lead = ""
        else:
            shown, label, lead = shown + label + lead + interface_of(member), "", ""
    return "".join(lines[:first]) + shown + ("" if is_private else lead) + lines[-1]


def interface_of(statement: str) -> str:
    code = TEMPLATE.sub("", blanked(statement)).rstrip()
    if CLASS.match(code) and "{\n" in re.sub(r" +\n", "\n", code):
        return without_private(statement)
    return without_body(statement) if code.endswith("}") else statement


def name_of(statement: str) -> str:
    code = re.sub(r"std::function<.*?\)>", "", TEMPLATE.sub("", blanked(statement)))
    return next(match[1] for pattern in NAMES if (match := pattern.search(code)))


def uncommented(lines: str) -> str:
    return re.sub(r"^///? ?", "", lines, flags=re.MULTILINE)


def introduction(header: str) -> str:
    return uncommented(header.partition("#pragma once")[0])


def declarations(header: str) -> Iterator[Declaration]:
    namespaces: list[str] = []
    comment, follows_gap = "", True
    for statement in statements(header.partition("#pragma once")[2]):
        if statement.startswith("//"):
            comment += uncommented(statement)
        elif not statement.strip():
            follows_gap = True
            comment += "\n" if comment else ""
        elif statement.startswith("namespace "):
            namespaces.append(statement.split()[1])
        elif statement.startswith("}"):
            namespaces.pop()
        elif not statement.startswith("#") and not FORWARD.match(statement):
            name = "::".join([*namespaces, name_of(statement)]).removeprefix("reckon::")
            yield Declaration(name, comment, interface_of(statement), follows_gap)
            comment, follows_gap = "", False
