"""What is changed in Snakemake still exists there, and is left alone in another's workflow."""

import json
import sys

from helpers import ROOT, result_bytes, run_command, write_matrix

# What a host would notice, before and after it takes tilewise in
PROBE = """
import gc
from snakemake.persistence import PersistenceBase

def state():
    filters = [len(handler.filters) for handler in logger.handlers]
    hooks = workflow._onstart, workflow._onsuccess, workflow._onerror
    changeable = PersistenceBase._serialize_param_pandas, workflow.report_text, gc.get_threshold()
    return filters, hooks, changeable, dict(workflow.modifier.wildcard_constraints)

before = state()
"""


def test_another_workflow_uses_this_one_as_a_module_and_is_left_as_it_was(tmp_path, rng):
    example = (ROOT / "docs/clusters.md").read_text().split("```python\n")[1].split("```")[0]
    example = example.replace("path/to/tilewise", str(ROOT))
    hook = 'onerror:\n    print("their own hook")'
    (tmp_path / "Snakefile").write_text(f"{PROBE}\n{example}\nassert state() == before\n{hook}\n")
    write_matrix(tmp_path / "in.csv", rng.normal(size=(30, 12)))
    config = {"tilewise": {"correlate": {"leukaemia": {"input": "in.csv", "blocks": 2}}}}
    (tmp_path / "config.yaml").write_text(json.dumps(config))
    run = run_command([sys.executable, "-m", "snakemake", "--cores", "2"], tmp_path)
    assert "tilewise_compute_tile" in run.rules
    assert (tmp_path / "patients.txt").read_text().split() == ["12"]

    good = result_bytes(tmp_path)
    (tmp_path / "in.csv").write_text("no matrix")
    run = run_command([sys.executable, "-m", "snakemake", "--cores", "2"], tmp_path)
    assert "since in.csv changed" in run.terminal and "their own hook" in run.terminal
    assert result_bytes(tmp_path) == {f"outdated/{name}": good[name] for name in good}


def test_snakemake_still_has_what_is_replaced_in_it():
    """Setting an attribute that is gone would fail in silence. The rest is read in every run."""
    from snakemake.persistence import PersistenceBase
    from snakemake.scheduling.job_scheduler import JobScheduler

    assert "job_rate_limiter" in JobScheduler.__init__.__code__.co_names
    assert callable(PersistenceBase._serialize_param_pandas)
