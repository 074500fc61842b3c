"""Files and stdin that the user hands over. They are named by content, so a changed one stales results."""

import hashlib
import shutil
import tempfile
from pathlib import Path
from typing import IO

from solo.home import state_folder


def keep(content: IO[bytes]) -> Path:
    folder = state_folder() / "uploads"
    folder.mkdir(exist_ok=True)
    with tempfile.NamedTemporaryFile(dir=folder, prefix="draft-", delete=False) as draft:
        shutil.copyfileobj(content, draft)
        draft.seek(0)
        name = hashlib.file_digest(draft, "sha256").hexdigest()[:32]
    return Path(draft.name).replace(folder / name)
