"""Debian's sources, and its packages for other processors, without a change to this system."""

import functools
import os
import shutil
from pathlib import Path
from subprocess import DEVNULL, call, check_call, check_output

# Outside the checkout, since it takes long to fill and suits every checkout.
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "symbolicate-build")


def _private_apt(state: Path, kind: str, architecture: str) -> list[str]:
    """The options of an apt that knows this system's Debian archives, and has nothing installed."""
    for folder in ("lists/partial", "archives/partial"):
        (state / folder).mkdir(parents=True, exist_ok=True)
    line = f"{kind} $(REPO_URI) $(RELEASE) $(COMPONENT)"
    debian = ["Origin: Debian", "Component: main", "Identifier: Packages"]
    archives = check_output(["apt-get", "indextargets", "--format", line, *debian], text=True)
    (state / "sources.list").write_text("\n".join(sorted(set(archives.splitlines()))) + "\n")
    (state / "status").touch()
    settings = {
        "APT::Architecture": architecture,
        "APT::Architectures": architecture,
        "APT::Sandbox::User": "root",  # Its own user cannot write to this folder.
        "Debug::NoLocking": "true",
        "Dir::Cache": state,
        "Dir::Etc::SourceList": state / "sources.list",
        "Dir::Etc::SourceParts": "/dev/null",
        "Dir::State": state,
        "Dir::State::Status": state / "status",
    }
    options = [f"-o{name}={value}" for name, value in settings.items()]
    check_call(["apt-get", *options, "-qq", "update"])
    return options


@functools.cache
def _apt_of_sources() -> list[str]:
    return _private_apt(CACHE / "apt-of-sources", "deb-src", "amd64")


def _newest_first(one: str, other: str) -> int:
    return -1 if call(["dpkg", "--compare-versions", one, "gt", other]) == 0 else 1


def unpack_source(package: str, folder: Path) -> Path:
    """The newest version that the mirror can deliver, with Debian's patches applied."""
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    rows = check_output(["apt-cache", *_apt_of_sources(), "madison", package], text=True)
    versions = {row.split("|")[1].strip() for row in rows.splitlines()}
    for version in sorted(versions, key=functools.cmp_to_key(_newest_first)):
        command = ["apt-get", *_apt_of_sources(), "-qq", "source", f"{package}={version}"]
        if call(command, cwd=folder, stdout=DEVNULL) == 0:
            return next(path for path in folder.iterdir() if path.is_dir())
        print(f"The mirror does not deliver {package} {version}.")
    raise SystemExit(f"Debian's source of {package} cannot be fetched.")


def unpack_packages(packages: list[str], architecture: str, root: Path) -> None:
    """With all that they depend on. None of their scripts is run."""
    state = CACHE / f"apt-of-{architecture}"
    download = ["-qq", "-y", "--download-only", "--no-install-recommends", "install", *packages]
    check_call(["apt-get", *_private_apt(state, "deb", architecture), *download])
    for archive in state.glob("archives/*.deb"):
        check_call(["dpkg-deb", "--extract", archive, root])
    shutil.rmtree(state)
    for link in filter(Path.is_symlink, list(root.rglob("*"))):
        if (target := link.readlink()).is_absolute():  # It would lead to this machine's file.
            link.unlink()
            link.symlink_to(os.path.relpath(root / target.relative_to("/"), link.parent))
