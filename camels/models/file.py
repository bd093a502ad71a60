"""A model on disk: an uncompressed NumPy archive with a JSON header, and never a pickle."""

import json
import os
import zipfile
from pathlib import Path
from typing import Any

import numpy as np

from camels.data.interactions import Interactions
from camels.errors import CamelsError, InputError
from camels.files import replacing
from camels.models.labels import Labels
from camels.models.packing import pack, unpack
from camels.models.part import Part, frame_of
from camels.models.recommender import Recommender
from camels.recommenders.fitting import Fitted, is_finite
from camels.version import __version__

KIND = "camels model"
FORMAT = 1


def save(model: Recommender, path: Path) -> None:
    arrays: dict[str, Any] = {}
    seen = model.seen
    header = {
        "kind": KIND,
        "format": FORMAT,
        "camels_version": __version__,
        "summary": model.summary,
        "users": model.users.given,
        "items": model.items.given,
        "seen": pack((seen.user_counts, seen.items, seen.values), arrays),
        "rater": model.rater and _packed(model.rater, arrays),
        "ranker": model.ranker and _packed(model.ranker, arrays),
    }
    with replacing(path) as scratch, scratch.open("wb") as file:
        np.savez(file, header=np.frombuffer(json.dumps(header).encode(), np.uint8), **arrays)
        file.flush()
        os.fsync(file.fileno())  # else a power cut could leave the new name on an empty file


def _packed(part: Part, arrays: dict[str, np.ndarray]) -> dict[str, Any]:
    state = pack((part.liked, part.fitted.scorer), arrays)
    return {"algorithm": part.algorithm, "params": part.params, "state": state}


def load(path: Path) -> Recommender:
    try:
        with path.open("rb") as file:
            with zipfile.ZipFile(file) as archive:
                if any(member.compress_type != zipfile.ZIP_STORED for member in archive.infolist()):
                    raise ValueError("it is compressed")  # and so could unpack to any size
                if sum(member.file_size for member in archive.infolist()) > os.fstat(file.fileno()).st_size:
                    raise ValueError("it lists more than it holds")
            file.seek(0)
            with np.load(file, allow_pickle=False) as stored:
                header = json.loads(stored["header"].tobytes())
                if header["kind"] != KIND:
                    raise ValueError("it is another kind of file")
                if header["format"] > FORMAT:
                    raise InputError(f"it was built by a newer CaMeLS than {__version__}; upgrade, or build it again")
                return _checked(_assembled(header, dict(stored)))
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    except (FileNotFoundError, IsADirectoryError, PermissionError) as error:
        raise InputError(f"{path}: {error.strerror}; `camels build` writes a model") from None
    except (CamelsError, MemoryError):
        raise
    except Exception as error:  # a damaged file can fail in any way
        raise InputError(f"{path} is not a CaMeLS model, or is damaged ({str(error)[:100]})") from None


def _assembled(header: dict[str, Any], arrays: dict[str, np.ndarray]) -> Recommender:
    users, items = Labels(header["users"]), Labels(header["items"])
    if any({type(label) for label in side.given} not in ({int}, {str}) for side in (users, items)):
        raise ValueError("its ids are neither numbers nor text")
    counts, seen_items, values = unpack(header["seen"], arrays)
    if not (counts.sum() == len(seen_items) == len(values) and 0 <= seen_items.min() <= seen_items.max() < len(items)):
        raise ValueError("its rows do not add up")
    seen_users = np.repeat(np.arange(len(users), dtype=np.int32), counts)
    seen = Interactions(seen_users, seen_items, values, len(users), len(items))

    def part(stored: dict[str, Any] | None) -> Part | None:
        if stored is None:
            return None
        liked, scorer = unpack(stored["state"], arrays)
        frame = frame_of(seen, liked)
        if scorer.n_items != len(frame.library_items) or not (is_finite(scorer) and is_finite(values)):
            raise ValueError("its parameters do not suit its rows")
        return Part(str(stored["algorithm"]), stored["params"], liked, Fitted(frame, scorer))

    return Recommender(users, items, seen, part(header["rater"]), part(header["ranker"]), dict(header["summary"]))


def _checked(model: Recommender) -> Recommender:
    """Arrays of the wrong size fail for the last user, so better now than in the middle of someone's output."""
    for part in (model.scoring, model.listing):
        frame = part.fitted.frame
        part.fitted.estimate(frame.train.users[-1:], frame.library_items[-1:])
    return model
