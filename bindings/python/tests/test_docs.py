"""The examples of the manual run as written."""

import re
import runpy
from pathlib import Path

import pytest


@pytest.mark.filterwarnings("ignore::rhomap.RhomapWarning")
def test_the_manual(tmp_path, monkeypatch):
    examples = re.findall(r"```python\n(.*?)```", Path("docs/python.md").read_text(), re.DOTALL)
    for folder in ("configs", "topologies"):
        (tmp_path / folder).symlink_to(Path(folder).resolve())
    monkeypatch.chdir(tmp_path)
    Path("manual.py").write_text("\n".join(examples))
    runpy.run_path("manual.py")
    assert (tmp_path / "plan.json").exists()
