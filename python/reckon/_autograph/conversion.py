"""Makes the twin of a user's function in which `if`, `while` and `for` work on a graph's tensors."""

import ast
import functools
import inspect
import linecache
import sys
from collections.abc import Callable
from types import CellType, CodeType, FunctionType, MethodType
from typing import Any

from reckon._autograph import rewriting

_LIBRARIES = {"reckon", "numpy", "pandas", "absl", *sys.stdlib_module_names}


def _definition(code: CodeType) -> ast.FunctionDef | ast.Lambda | None:
    def first_line(node: ast.FunctionDef) -> int:
        return node.decorator_list[0].lineno if node.decorator_list else node.lineno

    def holds_code(node: ast.Lambda) -> bool:
        start, end = (node.body.lineno, node.body.col_offset), (node.body.end_lineno, node.body.end_col_offset)
        return any(((line, at), (last, to)) == (start, end) for line, last, at, to in code.co_positions())

    for node in ast.walk(ast.parse("".join(linecache.getlines(code.co_filename)))):
        if isinstance(node, ast.FunctionDef) and (node.name, first_line(node)) == (code.co_name, code.co_firstlineno):
            return node
        if isinstance(node, ast.Lambda) and code.co_name == "<lambda>" and holds_code(node):
            return node
    return None


@functools.cache
def _rewritten(code: CodeType, _file: str) -> CodeType | None:
    """None without a source. Equal code objects may be from different files."""
    if code.co_flags & inspect.CO_GENERATOR or (node := _definition(code)) is None:
        return None
    # The function has these already.
    node.args.defaults, node.args.kw_defaults = [], [None] * len(node.args.kwonlyargs)
    for parameter in ast.walk(node.args):
        if isinstance(parameter, ast.arg):
            parameter.annotation = None
    if isinstance(node, ast.FunctionDef):
        node.name, node.decorator_list, node.returns = "_converted", [], None
    rewriting.rewrite(node, is_method="__class__" in code.co_freevars)

    # Inside a function that has its free variables.
    module: Any = ast.parse(f"def outer({', '.join([rewriting.RUNTIME, *code.co_freevars])}): pass")
    module.body[0].body = [node if isinstance(node, ast.FunctionDef) else ast.Expr(node)]
    found = compile(ast.fix_missing_locations(module), code.co_filename, "exec")
    for _ in ("outer", "function"):
        found = next(constant for constant in found.co_consts if isinstance(constant, CodeType))
    return found.replace(co_name=code.co_name, co_qualname=code.co_qualname)


def convert(function: Any) -> Any:
    """Whatever is not a user's function with a source comes back as it is."""
    from reckon._autograph import statements

    if isinstance(function, functools.partial):
        return functools.partial(convert(function.func), *function.args, **function.keywords)
    if isinstance(function, MethodType):
        return MethodType(convert(function.__func__), function.__self__)
    if not isinstance(function, FunctionType):
        call = inspect.getattr_static(type(function), "__call__", None)
        return MethodType(convert(call), function) if isinstance(call, FunctionType) else function
    code = function.__code__
    if (
        function.__globals__.get("__name__", "").partition(".")[0] in _LIBRARIES
        or rewriting.RUNTIME in code.co_freevars
        or (new := _rewritten(code, code.co_filename)) is None
    ):
        return function
    cells = dict(zip(code.co_freevars, function.__closure__ or (), strict=True))
    closure = tuple(CellType(statements) if name == rewriting.RUNTIME else cells[name] for name in new.co_freevars)
    twin = FunctionType(new, function.__globals__, function.__name__, function.__defaults__, closure)
    twin.__kwdefaults__ = function.__kwdefaults__
    return twin


def do_not_convert(func: Callable[..., Any] | None = None) -> Any:
    if func is None:
        return do_not_convert

    @functools.wraps(func)
    def as_it_is(*args: Any, **kwargs: Any) -> Any:
        return func(*args, **kwargs)

    return as_it_is
