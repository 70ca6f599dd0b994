"""Runs the walk-throughs as they are written: python docs/try_walk_throughs.py PATH_OF_AN_INSTALLED_ENVIRONMENT"""

import os
import re
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

WALK_THROUGHS = [Path(__file__).with_name(f"{reader}.md") for reader in ("librarian", "analyst", "operator")]
DEMO = "indexer demo"
_HERE_DOCUMENT = r".*<<'EOF'\n(?s:.*?)\nEOF$"
_LINE = r"""(?:"[^"]*"|'[^']*'|\\\n|.)+"""  # which goes on inside quotation marks, and after a backslash
COMMAND = re.compile(rf"^\$ ({_HERE_DOCUMENT}|{_LINE})", re.MULTILINE)


def commands(page: Path) -> list[str]:
    blocks = re.findall(r"```console\n(.*?)```", page.read_text(), re.DOTALL)
    return [command for block in blocks for command in COMMAND.findall(block)]


def run_in_one_shell(lines: list[str], folder: Path, environment: dict[str, str]) -> None:
    """Stops at the first command that fails. However it ends, it leaves no service and no server of its own running."""
    script = ["trap 'set +e; kill $(jobs -p) 2>/dev/null; [ $INDEXER_HOME = $DEMO_HOME ] || indexer db stop' EXIT"]
    script += [f"echo {shlex.quote('$ ' + line)}\n{line}" for line in lines]
    folder.mkdir()
    shell = ["bash", "-e", "-o", "pipefail", "-c", "\n".join(script)]
    if subprocess.run(shell, cwd=folder, env=environment, stdin=subprocess.DEVNULL).returncode:
        sys.exit(f"{folder.name}: the last command above failed")


def main(installed: Path) -> None:
    indexer = (installed / "bin/indexer").resolve(strict=True)
    with tempfile.TemporaryDirectory() as scratch:
        home = f"{scratch}/home"
        environment = {name: value for name, value in os.environ.items() if not name.startswith(("INDEXER_", "PYTHON"))}
        environment |= {"PATH": f"{indexer.parent}:{os.environ['PATH']}", "INDEXER_HOME": home, "DEMO_HOME": home}
        try:
            run_in_one_shell([DEMO], Path(scratch, "demo"), environment)
            for page in WALK_THROUGHS:
                run_in_one_shell(
                    [line for line in commands(page) if line != DEMO], Path(scratch, page.stem), environment
                )
        finally:
            subprocess.run([indexer, "db", "stop"], env=environment)
    print("Every command of the walk-throughs succeeded")


if __name__ == "__main__":
    main(Path(sys.argv[1])) if len(sys.argv) == 2 else sys.exit(__doc__)
