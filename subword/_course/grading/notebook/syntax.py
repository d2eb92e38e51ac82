"""What can be told about a cell's code without running it."""

import ast
import builtins
import re
import threading
import warnings
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import takewhile

MAX_LENGTH = 200_000

BUILTINS = frozenset(vars(builtins))
DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
IMPORTS = (ast.Import, ast.ImportFrom)

_TIMED = re.compile(r"^([ \t]*)%time +", re.MULTILINE)
_MAGIC = re.compile(r"^([ \t]*)(?:[%!?].*|[\w.]+\?+)$", re.MULTILINE)
# Before Python 3.11.8, two threads that parse at once can make each other fail.
_PARSING = threading.Lock()

warnings.filterwarnings("ignore", module="<cell>")


@lru_cache(maxsize=256)
def parse(source: str) -> ast.Module:
    """Parse a cell, passing over IPython's magics. What cannot be parsed counts as empty."""
    if len(source) <= MAX_LENGTH:
        for text in (source, _MAGIC.sub(r"\1pass", _TIMED.sub(r"\1", source))):
            try:
                with _PARSING:
                    return ast.parse(text, "<cell>")
            except (SyntaxError, ValueError, RecursionError, MemoryError):
                continue
    return ast.Module([], [])


def parse_all(sources: Iterable[str]) -> ast.Module:
    return ast.Module([node for source in sources for node in parse(source).body], [])


def has_code(source: str) -> bool:
    return any(line.strip() and not line.lstrip().startswith("#") for line in source.split("\n"))


def nodes_of(tree: ast.AST, kinds: tuple[type[ast.AST], ...]) -> Iterator[ast.AST]:
    return (node for node in ast.walk(tree) if isinstance(node, kinds))


def read(tree: ast.AST) -> set[str]:
    return {node.id for node in ast.walk(tree) if isinstance(node, ast.Name)}


def needed(tree: ast.Module) -> set[str]:
    """Return the names that the code takes from elsewhere.

    >>> sorted(needed(parse("a = b\\ndef f(c): return a + c + d")))
    ['b', 'd']
    """
    names = (read(node) - bound(node, anywhere=True) for node in tree.body)
    return set().union(*names) - bound(tree)


def bound(tree: ast.AST, *, anywhere: bool = False) -> set[str]:
    """Return the global names that the code binds or deletes, or with `anywhere` local ones too.

    >>> sorted(bound(parse("import a.b\\nc = [d for d in e]\\ndef f(g): global h; i = 1")))
    ['a', 'c', 'f', 'h']
    """
    names = {name for n in ast.walk(tree) if isinstance(n, ast.Global) for name in n.names}
    waiting = [tree]
    while waiting:
        match node := waiting.pop():
            case ast.Name(name, ast.Store() | ast.Del()) | ast.arg(name):
                names.add(name)
            case ast.alias(name, alias):
                names.add(alias or name.partition(".")[0])
            case _ if isinstance(own := getattr(node, "name", None), str):
                names.add(own)
        if anywhere or not isinstance(node, (*DEFINITIONS, ast.Lambda, ast.comprehension)):
            waiting += ast.iter_child_nodes(node)
    return names


def introduced(tree: ast.Module) -> set[str]:
    """Return the names to which a plain statement gives a meaning that rests on no earlier one.

    >>> sorted(introduced(parse("import a\\nb = a.c()\\nd = d + 1\\nfor e in b: f = e")))
    ['a', 'b']
    """
    names = set()
    for node in tree.body:
        if isinstance(node, ast.Assign | ast.AnnAssign) and node.value:
            is_function = isinstance(node.value, ast.Lambda)  # Which may call itself.
            used = read(node.value) - bound(node.value, anywhere=True)
            names |= bound(node) if is_function else bound(node) - used
        elif isinstance(node, DEFINITIONS + IMPORTS):
            names |= bound(node)
    return names


def local_names(function: ast.AST) -> set[str]:
    return set().union(*(bound(part, anywhere=True) for part in ast.iter_child_nodes(function)))


def altered(tree: ast.Module) -> set[str]:
    """Return the names of what the code, outside its definitions, seems to change in place.

    >>> sorted(altered(parse("a[0] = b.c = d.e()\\nf.sort()\\nrandom.shuffle(g)\\nprint(h)")))
    ['a', 'b', 'f', 'g', 'random']
    """
    targets: list[ast.expr] = []
    statements = [node for node in tree.body if not isinstance(node, DEFINITIONS)]
    for node in ast.walk(ast.Module(statements, [])):
        match node:
            case ast.Attribute() | ast.Subscript() if not isinstance(node.ctx, ast.Load):
                targets.append(node)
            case ast.Expr(ast.Call(function, arguments)) if dotted(function) != "print":
                targets += arguments
                if isinstance(function, ast.Attribute):
                    targets.append(function.value)
    return {dotted(target).partition(".")[0] for target in targets} - {""}


def words(source: str) -> set[str]:
    """Return the names in a cell's code, leaving out its comments and its prose.

    >>> sorted(words("import a.b  # c\\nd.e('f', 'g h')")), sorted(words("%time i.j"))
    (['a', 'b', 'd', 'e', 'f'], ['i', 'j', 'time'])
    """
    tree = parse(source)
    # What is not plain Python is taken whole, since IPython may run it all the same.
    unparsed = " ".join(m[0] for m in _MAGIC.finditer(source)) if tree.body else source
    found = set(re.findall(r"\w+", unparsed))
    for node in ast.walk(tree):
        for _, value in ast.iter_fields(node):
            if isinstance(value, str) and " " not in value:
                found.update(value.split("."))
    return found


def imported(tree: ast.AST) -> set[str]:
    """Return the names of the modules that the code may import."""
    names = set()
    for node in ast.walk(tree):
        match node:
            case ast.Import(aliases):
                names |= {alias.name for alias in aliases}
            case ast.ImportFrom(str(module), aliases):
                names |= {module, *(f"{module}.{alias.name}" for alias in aliases)}
    return names


def calls(tree: ast.AST, *names: str) -> list[ast.Call]:
    return [n for n in ast.walk(tree) if isinstance(n, ast.Call) and dotted(n.func) in names]


def dotted(node: ast.expr) -> str:
    """Spell `a.b[0].c` as "a.b.c", and anything that does not start with a name as nothing."""
    parts: list[str] = []
    while isinstance(node, ast.Attribute | ast.Subscript):
        parts[:0] = [node.attr] if isinstance(node, ast.Attribute) else []
        node = node.value
    return ".".join([node.id, *parts]) if isinstance(node, ast.Name) else ""


def unparse(statements: Iterable[ast.stmt]) -> str:
    try:
        return "\n".join(ast.unparse(statement) for statement in statements)
    except (RecursionError, ValueError):
        return ""


def safe_part(source: str, reached: int = 0) -> str:
    r"""Keep what ended before line `reached`, or if that is unknown the definitions at the top.

    The `finally` clauses of the rest are kept too, since they undo what the opening set up.

    >>> cell = "import a\nb = f()\nwhile True: pass\nc = 1"
    >>> safe_part(cell, reached=3), safe_part(cell), definitions(cell)
    ('import a\nb = f()', 'import a', 'import a\nc = 1')
    >>> safe_part("del f\ntry: g()\nfinally: f = h", reached=2)
    'del f\nf = h'
    """
    body = parse(source).body
    kept = list(takewhile(lambda n: (n.end_lineno or 0) < reached if reached else defines(n), body))
    rest = [node for node in body[len(kept) :] if not defines(node)]
    tries = [n for node in rest for n in ast.walk(node) if isinstance(n, ast.Try)]
    return unparse([*kept, *(statement for node in tries for statement in node.finalbody)])


def definitions(source: str) -> str:
    """Keep the statements that take no time to speak of."""
    return unparse(filter(defines, parse(source).body))


def defines(node: ast.stmt) -> bool:
    if isinstance(node, ast.Assign | ast.AnnAssign):
        work = (ast.Call, ast.comprehension, ast.Pow, ast.Mult)
        return isinstance(node.value, ast.Lambda) or not any(nodes_of(node, work))
    return isinstance(node, DEFINITIONS + IMPORTS)
