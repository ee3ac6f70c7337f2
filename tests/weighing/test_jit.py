import shutil
import subprocess
import sys
from pathlib import Path

from textcomb_workers.kernels import jit


def test_a_change_to_a_step_in_another_file_is_compiled(tmp_path):
    package = tmp_path / "package"
    package.mkdir()
    shutil.copy(Path(jit.__file__), package)
    (package / "outer.py").write_text(
        "from .jit import kernel\nfrom .inner import inner\n@kernel\ndef outer():\n    return inner()\n"
    )
    for value in ("1", "22"):
        (package / "inner.py").write_text(f"from .jit import step\n@step\ndef inner():\n    return {value}\n")
        call = "from package.outer import outer; print(outer())"
        assert subprocess.check_output([sys.executable, "-c", call], cwd=tmp_path, text=True).strip() == value
