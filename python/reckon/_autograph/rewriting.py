"""Rewrites a function's syntax tree, so that its branches and loops call those of statements.py.

Each block becomes an inner function that shares its variables with the outer one. A statement that cannot take that
form, such as a loop with a `return` in it, is left as it is.
"""

import ast
import copy
from collections.abc import Iterable, Iterator

RUNTIME = "_reckon_statements"

type Block = list[ast.stmt]

_SCOPES = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef, ast.Lambda)
_COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)
_LOOPS = (ast.For, ast.While)


def _within(nodes: Iterable[ast.AST], closed: tuple[type, ...] = ()) -> Iterator[ast.AST]:
    """All nodes of the same scope, but for those inside one that is `closed`."""
    for node in nodes:
        yield node
        if not isinstance(node, (*_SCOPES, *_COMPREHENSIONS, *closed)):
            yield from _within(ast.iter_child_nodes(node), closed)


def _bound(block: Iterable[ast.AST]) -> set[str]:
    names = set()
    for node in _within(block):
        if isinstance(node, ast.Name) and not isinstance(node.ctx, ast.Load):
            names.add(node.id)
        elif isinstance(node, ast.FunctionDef | ast.ClassDef):
            names.add(node.name)
        elif isinstance(node, ast.alias):
            names.add(node.asname or node.name.partition(".")[0])
    return names


def _read(block: Iterable[ast.AST]) -> set[str]:
    nodes = [node for root in block for node in ast.walk(root)]
    updated = [node.target for node in nodes if isinstance(node, ast.AugAssign)]
    return {x.id for x in nodes if isinstance(x, ast.Name) and (isinstance(x.ctx, ast.Load) or x in updated)}


def _returns(block: Block) -> bool:
    return any(isinstance(node, ast.Return) for node in _within(block))


def _jumps(block: Block) -> list[ast.Break | ast.Continue]:
    """Those that belong to a loop around the block."""
    return [node for node in _within(block, _LOOPS) if isinstance(node, ast.Break | ast.Continue)]


def _ends(block: Block) -> bool:
    """Whether nothing after the block can run."""
    last = block[-1] if block else None
    if isinstance(last, ast.If):
        return _ends(last.body) and _ends(last.orelse)
    return _ends(last.body) if isinstance(last, ast.With) else isinstance(last, ast.Return | ast.Raise)


def _runtime(name: str, *arguments: ast.expr) -> ast.Call:
    return ast.Call(ast.Attribute(ast.Name(RUNTIME, ast.Load()), name, ast.Load()), list(arguments), [])


def _parameters(*names: str) -> ast.arguments:
    return ast.arguments(posonlyargs=[], args=list(map(ast.arg, names)), kwonlyargs=[], kw_defaults=[], defaults=[])


def _later(value: ast.expr) -> ast.Lambda:
    return ast.Lambda(_parameters(), value)


def _binds(node: ast.AST) -> bool:
    return any(isinstance(each, ast.NamedExpr) for each in ast.walk(node))


class _Expressions(ast.NodeTransformer):
    def __init__(self, own: str | None) -> None:
        self._own = own

    def visit_Call(self, node: ast.Call) -> ast.expr:
        self.generic_visit(node)
        if isinstance(node.func, ast.Name) and node.func.id == "super" and not node.args and self._own:
            node.args = [ast.Name("__class__", ast.Load()), ast.Name(self._own, ast.Load())]
        node.func = _runtime("converted", node.func)
        return node

    def visit_BoolOp(self, node: ast.BoolOp) -> ast.expr:
        self.generic_visit(node)
        name = "and_" if isinstance(node.op, ast.And) else "or_"
        return node if _binds(node) else ast.copy_location(_runtime(name, *map(_later, node.values)), node)

    def visit_UnaryOp(self, node: ast.UnaryOp) -> ast.expr:
        self.generic_visit(node)
        return ast.copy_location(_runtime("not_", node.operand), node) if isinstance(node.op, ast.Not) else node

    def visit_IfExp(self, node: ast.IfExp) -> ast.expr:
        self.generic_visit(node)
        choice = _runtime("if_", node.test, _later(node.body), _later(node.orelse))
        return node if _binds(node) else ast.copy_location(choice, node)

    def visit_Compare(self, node: ast.Compare) -> ast.expr:
        self.generic_visit(node)
        terms = [node.left, *node.comparators]
        if len(terms) == 2 or not all(isinstance(term, ast.Name | ast.Constant) for term in terms[1:-1]):
            return node
        pairs = [ast.Compare(terms[i], [op], [terms[i + 1]]) for i, op in enumerate(node.ops)]
        return ast.copy_location(_runtime("and_", *map(_later, pairs)), node)

    def visit_AnnAssign(self, node: ast.AnnAssign) -> ast.stmt:
        """A shared variable may have no annotation."""
        plain = ast.Assign([node.target], self.visit(node.value)) if node.value else ast.Pass()
        return ast.copy_location(plain, node)

    def visit_ClassDef(self, node: ast.ClassDef) -> ast.stmt:
        return node


class _JumpsAsResults(ast.NodeTransformer):
    """A loop's body returns whether the loop is to stop."""

    def __init__(self, body: Block) -> None:
        self._jumps = _jumps(body)

    def visit_Break(self, node: ast.Break | ast.Continue) -> ast.stmt:
        result = ast.Return(ast.Constant(isinstance(node, ast.Break)))
        return ast.copy_location(result, node) if node in self._jumps else node

    visit_Continue = visit_Break


class _Statements:
    """Of one function. `live` is the names that may be read after a block."""

    def __init__(self, function: ast.FunctionDef) -> None:
        nodes = list(_within(function.body))
        self._globals = {name for node in nodes if isinstance(node, ast.Global) for name in node.names}
        outer = {name for node in nodes if isinstance(node, ast.Nonlocal) for name in node.names}
        own = sorted(_bound(function.body) - self._globals - outer)
        declared = [ast.AnnAssign(ast.Name(name, ast.Store()), ast.Constant(None), simple=1) for name in own]
        live = outer | _read(node for node in nodes if isinstance(node, _SCOPES))
        function.body = [*declared, *self._block(function.body, live, is_last=True)]

    def _block(self, block: Block, live: set[str], *, is_last: bool = False) -> Block:
        """With `is_last`, the function ends where the block does."""
        rewritten: Block = []
        for place, node in enumerate(block):
            rest = block[place + 1 :]
            if isinstance(node, ast.If) and _returns([node]) and not _jumps(block) and (is_last or _ends(block)):
                # What follows moves into the branches that reach it, so that the whole gives the function's result.
                for branch in (node.body, node.orelse):
                    branch.extend([] if _ends(branch) else copy.deepcopy(rest))
                return rewritten + self._if(node, live, ast.Return)
            rewritten += self._statement(node, live | _read(rest), is_last=is_last and not rest)
        return rewritten

    def _statement(self, node: ast.stmt, live: set[str], *, is_last: bool) -> Block:
        if isinstance(node, ast.FunctionDef):
            if not is_generator(node):
                _Statements(node)
        elif isinstance(node, ast.If) and not _returns([node]) and not _jumps([node]):
            return self._if(node, live, ast.Expr)
        elif isinstance(node, _LOOPS) and not _returns([node]) and not node.orelse and not _binds(node):
            return self._loop(node, live | _read([node]))
        elif isinstance(node, ast.With):
            node.body = self._block(node.body, live, is_last=is_last)
        elif isinstance(node, (ast.If, ast.Try, *_LOOPS)):
            live = live | _read([node])
            node.body, node.orelse = self._block(node.body, live), self._block(node.orelse, live)
        return [node]

    def _inner(self, name: str, block: Block, live: set[str], *parameters: str) -> ast.stmt:
        bound = _bound(block)
        shared, is_global = sorted(bound - self._globals), sorted(bound & self._globals)
        head: Block = [*([ast.Nonlocal(shared)] if shared else []), *([ast.Global(is_global)] if is_global else [])]
        body = head + self._block(block, live, is_last=True) or [ast.Pass()]
        return ast.FunctionDef(name, _parameters(*parameters), body, [], type_params=[])

    def _state(self, block: Block, live: set[str]) -> ast.expr:
        """The variables that the block sets, and the objects whose items or attributes it sets."""
        names = [ast.Name(name, ast.Load()) for name in sorted(_bound(block) & live)]
        targets = [x for x in _within(block) if isinstance(x, ast.Subscript | ast.Attribute)]
        holders = [
            _later(target.value)
            for target in targets
            if isinstance(target.ctx, ast.Store) and not any(isinstance(x, ast.Call) for x in ast.walk(target.value))
        ]
        return _runtime("State", _later(ast.Tuple(list(names), ast.Load())), *holders)

    def _if(self, node: ast.If, live: set[str], use: type[ast.Return | ast.Expr]) -> Block:
        state = self._state([node], live)
        branches = self._inner("_if_true", node.body, live), self._inner("_if_false", node.orelse, live)
        call = _runtime("if_", node.test, ast.Name("_if_true", ast.Load()), ast.Name("_if_false", ast.Load()), state)
        return [ast.copy_location(each, node) for each in (*branches, use(call))]

    def _loop(self, node: ast.For | ast.While, live: set[str]) -> Block:
        state, jumps = self._state(node.body, live), _JumpsAsResults(node.body)
        body: Block = [*map(jumps.visit, node.body), ast.Return(ast.Constant(False))]
        if isinstance(node, ast.While):
            inner = self._inner("_loop_body", body, live)
            call = _runtime("while_", _later(node.test), ast.Name("_loop_body", ast.Load()), state)
        else:
            body.insert(0, ast.Assign([node.target], ast.Name("_loop_item", ast.Load())))
            inner = self._inner("_loop_body", body, live, "_loop_item")
            call = _runtime("for_", node.iter, ast.Name("_loop_body", ast.Load()), state)
        return [ast.copy_location(each, node) for each in (inner, ast.Expr(call))]


def is_generator(function: ast.FunctionDef) -> bool:
    return any(isinstance(node, ast.Yield | ast.YieldFrom) for node in _within(function.body))


def rewrite(function: ast.FunctionDef | ast.Lambda, *, is_method: bool) -> None:
    _Expressions(function.args.args[0].arg if is_method and function.args.args else None).generic_visit(function)
    if isinstance(function, ast.FunctionDef):
        _Statements(function)
