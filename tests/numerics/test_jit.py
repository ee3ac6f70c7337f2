import shutil
import subprocess
import sys
from pathlib import Path

from textcomb_workers.numerics import jit


def test_a_change_to_a_step_in_another_file_is_compiled(tmp_path):
    package = tmp_path / "package"
    (package / "numerics").mkdir(parents=True)
    shutil.copy(Path(jit.__file__), package / "numerics")
    (package / "outer.py").write_text(
        "from package.numerics.jit import kernel\nfrom package.inner import inner\n"
        "@kernel\ndef outer():\n    return inner()\n"
    )
    (package / "inner.py").write_text(
        "from package.numerics.jit import step\nfrom package import constants\n"
        "@step\ndef inner():\n    return constants.VALUE\n"
    )
    for value in ("1", "22"):
        (package / "constants.py").write_text(f"VALUE = {value}\n")
        call = "from package.outer import outer; print(outer())"
        assert subprocess.check_output([sys.executable, "-c", call], cwd=tmp_path, text=True).strip() == value
