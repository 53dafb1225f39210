"""What holds for every rule, whether or not a miniature runs it."""

import ast
import re
import runpy
import sys
from pathlib import Path

import pytest
from ruamel.yaml import YAML

from faultlens.jobs.fingerprint import DISTRIBUTIONS, PACKAGE

ROOT = Path(__file__).parents[2]
SOURCE = "\n".join(path.read_text("utf-8") for path in ROOT.glob("workflow/rules/*.smk"))
RULES = dict(re.findall(r"^(?:rule|checkpoint) (\w+):\n((?:    .*\n)+)", SOURCE + "\n", re.M))
IN_CONDA = {"torch": "pytorch-cpu", "matplotlib": "matplotlib-base"}


def imported(source, seen):
    """The packages that importing `source` needs. Imports inside functions may never happen."""
    seen.add(source)
    for node in ast.parse(source.read_bytes()).body:
        if isinstance(node, ast.Import | ast.ImportFrom):
            module = getattr(node, "module", None)
            for name in (".".join(filter(None, [module, a.name])) for a in node.names):
                top, *parts = name.split(".")
                if top != "faultlens":
                    yield top
                for depth in range(1, len(parts) + 1) if top == "faultlens" else ():
                    path = PACKAGE.joinpath(*parts[:depth]).with_suffix(".py")
                    if path.is_file() and path not in seen:
                        yield from imported(path, seen)


@pytest.mark.parametrize("rule", RULES)
def test_a_rule_has_a_log_its_needs_and_an_environment_that_serves_its_script(rule):
    text = RULES[rule]
    assert all(part in text for part in ("log:", "mem_mb=", "runtime="))
    environment = ROOT / re.search(r"envs/\w+\.yaml", text)[0]
    if script := re.search(r"scripts/(\w+/\w+)\.py", text):
        assert f'code=plan.code("{script[1]}")' in text
        pinned = set(re.findall(r"- ([\w.-]+) =", environment.read_text()))
        for name in set(imported(ROOT / script[0], set())) - sys.stdlib_module_names:
            spellings = [name.replace("_", "-"), IN_CONDA.get(name), *DISTRIBUTIONS.get(name, [])]
            assert pinned & set(spellings), f"{environment} lacks {name}"


def test_the_slurm_profile_groups_rules_that_exist_and_want_no_gpu():
    groups = YAML(typ="safe").load(ROOT / "workflow/profiles/slurm/config.yaml")["groups"]
    assert not [rule for rule in groups if "gpu=" in RULES[rule]]


def test_the_rule_graph_in_the_docs_is_current_and_whole():
    graph = runpy.run_path(str(ROOT / "docs/rule_graph.py"))
    page = graph["page"]()
    assert set(re.findall(r"(\w+) -->", page)) == set(RULES)
    assert graph["PAGE"].read_text("utf-8") == page, "run `make reference`"
