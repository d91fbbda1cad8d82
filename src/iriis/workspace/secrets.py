"""What a workspace must never see, even inside a folder that it may read."""

import os
from pathlib import Path

from iriis.core.settings import Settings

_CREDENTIALS = """
    .ssh .gnupg .aws .azure .kube .docker .config .netrc .git-credentials .gitconfig .npmrc .pypirc
    .pgpass .my.cnf .vault-token .terraform.d .password-store .pki .mozilla .thunderbird .env
    .local/share/keyrings .local/share/kwalletd .cargo/credentials .cargo/credentials.toml
    .gem/credentials .m2/settings.xml .gradle/gradle.properties .cache/huggingface
    .bash_history .zsh_history
"""


def private_paths(settings: Settings) -> list[Path]:
    paths = [settings.home, settings.env_file, *(Path.home() / n for n in _CREDENTIALS.split())]
    if settings.tls_key:
        paths.append(settings.home / settings.tls_key)
    return [Path(os.path.realpath(each)) for each in paths]


def closed_to_others(folder: Path) -> list[Path]:
    """What not every user may read, such as /etc/shadow. Root would, even with no capabilities."""
    found = []
    with os.scandir(folder) as entries:
        for entry in entries:
            mode = entry.stat(follow_symlinks=False).st_mode
            if not mode & 0o004:
                found.append(Path(entry))
            elif entry.is_dir(follow_symlinks=False):
                found += closed_to_others(Path(entry)) if mode & 0o001 else [Path(entry)]
    return found
