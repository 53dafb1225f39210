"""What Snakemake cannot see change by itself: imported library code, and the raw files."""

import ast
import sys
from collections.abc import Iterable
from functools import cache
from importlib import metadata
from pathlib import Path
from typing import NamedTuple

from faultlens.hashing import content_hash, digest

PACKAGE = Path(__file__).parents[1]
# The distributions that are not named as their module.
DISTRIBUTIONS = {
    "PIL": ["pillow"],
    "sklearn": ["scikit-learn"],
    "skmultilearn": ["scikit-multilearn-ng"],
    "xgboost": ["xgboost", "xgboost-cpu"],
}
_code_file_hash = cache(content_hash)


class Uses(NamedTuple):
    files: frozenset[Path]  # the library's modules that a file imports, and the files that it names
    packages: frozenset[str]


@cache
def code_hash(script: Path) -> str:
    """A hash of `script`, the library's files that it reaches, and their packages' versions."""
    files = reached(script)
    packages = {name for file in files if file.suffix == ".py" for name in _uses(file).packages}
    contents = sorted((file.name, _code_file_hash(file)) for file in files)
    return digest([contents, {name: _versions(name) for name in packages}])


def reached(script: Path) -> set[Path]:
    """`script`, and every file of the library that it uses directly or through another."""
    found, waiting = {script}, [script]
    while waiting:
        new = _uses(waiting.pop()).files - found
        found |= new
        waiting += [path for path in new if path.suffix == ".py"]
    return found


@cache
def _uses(source: Path) -> Uses:
    modules: list[str] = []
    texts: set[str] = set()
    for node in ast.walk(ast.parse(source.read_bytes())):
        if isinstance(node, ast.Import):
            modules += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom) and node.module:
            modules += [node.module, *(f"{node.module}.{alias.name}" for alias in node.names)]
        elif isinstance(node, ast.Constant) and isinstance(node.value, str):
            texts.add(node.value)
    ours = [name.split(".")[1:] for name in modules if name.startswith("faultlens.")]
    files = [PACKAGE.joinpath(*parts).with_suffix(".py") for parts in ours]
    for path in source.parent.iterdir():
        if path.name in texts:
            files += [path, *(f for f in path.rglob("*") if f.suffix not in (".py", ".pyc"))]
    packages = {name.partition(".")[0] for name in modules} - {"faultlens"}
    return Uses(
        frozenset(path for path in files if path.is_file()),
        frozenset(packages - sys.stdlib_module_names),
    )


@cache
def _versions(module: str) -> list[str]:
    """None on a host that leaves the package to a conda environment, which Snakemake watches."""
    names = DISTRIBUTIONS.get(module, [module])
    return [found.version for name in names for found in metadata.distributions(name=name)][:1]


def files_hash(files: Iterable[Path]) -> str:
    """Changes when a file is added, removed or replaced, even by one of the same size and date."""
    stats = {str(path): path.stat() for path in files}
    return digest({path: [s.st_size, s.st_mtime_ns, s.st_ctime_ns] for path, s in stats.items()})
