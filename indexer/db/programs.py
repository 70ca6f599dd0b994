"""PostgreSQL and pgvector from conda-forge, installed once for all of a user's homes."""

import os
import shutil
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

import platformdirs
from psycopg import conninfo

from indexer import progress
from indexer.db.file_locks import file_lock
from indexer.errors import DatabaseError

MAJOR_VERSION = 18


def program(name: str) -> Path:
    """The path of one of PostgreSQL's programs, which are installed if need be."""
    # Root's server runs under another account, which cannot reach root's own cache.
    shared = Path("/var/cache") if os.geteuid() == 0 else platformdirs.user_cache_path()
    prefix = shared / "medline-indexer" / f"postgresql-{MAJOR_VERSION}"
    if not (prefix / "installed").exists():
        with suppress(FileExistsError):
            prefix.parent.mkdir(parents=True)
            prefix.parent.chmod(0o755)  # whatever the umask, the server's account must get in
        with file_lock(prefix.with_suffix(".lock"), "installing PostgreSQL"):
            if not (prefix / "installed").exists():
                _run_installer(prefix)
    return prefix / "bin" / name


def run(name: str, *arguments: str | Path, env: dict[str, str] | None = None) -> str:
    """What one of those programs prints."""
    done = subprocess.run([program(name), *arguments], capture_output=True, text=True, env=env)
    if done.returncode:
        raise DatabaseError(done.stderr.strip())
    return done.stdout


def _run_installer(prefix: Path) -> None:
    with progress.step("Installing PostgreSQL"):
        # A process of its own has its own umask, and takes the installer's threads with it when it ends.
        command = [sys.executable, "-m", __name__, str(prefix)]
        installer = subprocess.run(command, umask=0o022, capture_output=True, text=True)
    if not (prefix / "installed").exists():
        raise DatabaseError(
            f"could not install PostgreSQL from conda-forge ({installer.stderr.strip()}); "
            "check the network, or set INDEXER_DATABASE_URL to a server of your own"
        )


def login(url: str) -> tuple[str, dict[str, str]]:
    """The argument and the environment that take a program to a database. Other users can read a command line."""
    target = {key: str(value) for key, value in conninfo.conninfo_to_dict(url).items()}
    password = {"PGPASSWORD": target.pop("password")} if "password" in target else {}
    return f"--dbname={conninfo.make_conninfo(**target)}", os.environ | password


async def _install(prefix: Path) -> None:
    import rattler

    with tempfile.TemporaryDirectory(dir=prefix.parent) as downloads:
        shutil.rmtree(prefix, ignore_errors=True)  # a prefix cannot be moved, so a broken one is redone in place
        packages = await rattler.solve(
            ["conda-forge"],
            [f"postgresql {MAJOR_VERSION}.*", "pgvector >=0.8"],
            gateway=rattler.Gateway(cache_dir=Path(downloads, "index")),
            virtual_packages=rattler.VirtualPackage.detect(),
        )
        await rattler.install(packages, prefix, cache_dir=Path(downloads, "packages"), show_progress=False)
        (prefix / "installed").touch()


if __name__ == "__main__":
    import asyncio

    try:
        asyncio.run(_install(Path(sys.argv[1])))
    except Exception as error:
        sys.exit(str(error))
