"""Where a worker looks for modules."""

import sys
from dataclasses import dataclass
from importlib.machinery import ModuleSpec, PathFinder
from pathlib import Path
from typing import Any


@dataclass(frozen=True)
class Imports:
    """The caller's search path, with their own folder last: a `profile.py` there is not what a library asks for."""

    path: list[str]
    own_folders: list[str]
    imported: set[str]  # modules that the caller has taken from those folders, which keep their place

    @classmethod
    def of_this_process(cls) -> "Imports":
        script = getattr(sys.modules.get("__main__"), "__file__", None) or "script"
        own = Path.cwd(), Path(script).resolve().parent
        path = [str(folder) for folder in sys.path]
        folders = [folder for folder in path if Path(folder).resolve() in own]
        found = (PathFinder.find_spec(name, folders) for name in list(sys.modules) if "." not in name)
        imported = {
            spec.name
            for spec in found
            if spec and spec.origin and spec.origin == getattr(sys.modules.get(spec.name), "__file__", None)
        }
        return cls(sorted(path, key=lambda folder: folder in folders), folders, imported)

    def adopt(self) -> None:
        sys.path[:] = self.path
        sys.meta_path.insert(0, self)

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        return PathFinder.find_spec(name, self.own_folders) if name in self.imported else None
