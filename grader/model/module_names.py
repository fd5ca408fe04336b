"""From the path of a Python file, as in ``nimlib/rules.py``, to the names that it is imported by."""


def module_name(path: str) -> str:
    """``nimlib.rules``, and ``nimlib`` for its ``__init__.py``."""
    return path.removesuffix(".py").removesuffix("/__init__").replace("/", ".")


def top_name(path: str) -> str:
    """The outermost package that holds the file, or else its own module."""
    return module_name(path).partition(".")[0]


def is_package_main(path: str) -> bool:
    """Whether it is what ``python -m PACKAGE`` runs, which nothing may import."""
    return path.endswith("/__main__.py")


def packages_around(path: str) -> list[str]:
    """The folders above the file, outermost first: ``nimlib`` and ``nimlib/ai``."""
    parts = path.split("/")
    return ["/".join(parts[:depth]) for depth in range(1, len(parts))]


def absolute_name(imported: str, importer: str) -> str:
    """What a name with leading dots means in the file ``importer``. Any other name stays as it is."""
    name = imported.lstrip(".")
    dots = len(imported) - len(name)
    package = importer.split("/")[:-dots] if dots else []
    return ".".join(filter(None, [*package, name]))


def is_script(judged: str) -> bool:
    """Whether what a check judges is a whole file, such as a program, and not a name in a file."""
    return judged.endswith(".py")


def owner_of(judged: str) -> str:
    """The graded name that holds what a check judges: ``Stack`` for ``Stack.push``. A script is its own."""
    return judged if is_script(judged) else judged.partition(".")[0]
