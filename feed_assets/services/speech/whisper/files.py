"""Getting a published Whisper model, and converting it once into the form that is run."""

import json
import shutil
from pathlib import Path

import numpy as np
from filelock import FileLock
from huggingface_hub import cached_assets_path, snapshot_download

from feed_assets.core.errors import FeedError
from feed_assets.core.log import log
from feed_assets.core.values import digest
from feed_assets.services.hub import cached_file, check_reachable

ENCODER, SIZES, TOKENIZER = "encoder.onnx", "sizes.json", "tokenizer.json"
_WEIGHTS = ("model.safetensors", "model-*.safetensors")
_DESCRIPTIONS = ("config.json", "generation_config.json", TOKENIZER)
# Raise it when a conversion gives other files.
_CONVERSION = 1


def converted_folder(model: str) -> Path:
    published = _published_folder(model)
    stamps = [(str(path.resolve()), path.stat().st_size, path.stat().st_mtime) for path in _weight_files(published)]
    folder = cached_assets_path("feed-assets", "whisper") / digest(stamps, _CONVERSION)
    with FileLock(folder.with_suffix(".lock")):
        if not folder.is_dir():
            unfinished = folder.with_suffix(".unfinished")
            unfinished.mkdir(exist_ok=True)
            _convert(model, published, unfinished)
            unfinished.rename(folder)
    return folder


def _published_folder(model: str) -> Path:
    folder = Path(model)
    if not folder.is_absolute():
        folder = _from_hub(model)
    if missing := _missing(folder):
        raise FeedError(f"speech.model must be laid out like openai/whisper-base, but {model} has no {missing[0]}")
    return folder


def _from_hub(model: str) -> Path:
    if (cached := cached_file(model, _DESCRIPTIONS[0])) and not _missing(cached.parent):
        return cached.parent
    log.info("Downloading %s, once", model)
    check_reachable(model, _DESCRIPTIONS[0])
    try:
        return Path(snapshot_download(model, allow_patterns=[*_WEIGHTS, *_DESCRIPTIONS]))
    except Exception as error:
        raise FeedError(
            f"Can't get {model} from huggingface.co ({type(error).__name__}). Check the name "
            "and the connection, or set speech.model to a folder that holds the model"
        ) from error


def _missing(folder: Path) -> list[str]:
    missing = [name for name in _DESCRIPTIONS if not (folder / name).is_file()]
    return missing if _weight_files(folder) else [_WEIGHTS[0], *missing]


def _weight_files(folder: Path) -> list[Path]:
    return sorted(path for pattern in _WEIGHTS for path in folder.glob(pattern))


def _convert(model: str, published: Path, folder: Path) -> None:
    from safetensors import SafetensorError
    from safetensors.numpy import load_file

    from feed_assets.services.speech.whisper.write_decoder import write_decoder
    from feed_assets.services.speech.whisper.write_encoder import write_encoder

    try:
        sizes = json.loads((published / "config.json").read_bytes())
        weights = {
            name.removeprefix("model."): values.astype(np.float32, copy=False)
            for path in _weight_files(published)
            for name, values in load_file(path).items()
        }
        write_encoder(weights, sizes, folder / ENCODER)
        write_decoder(weights, published, folder)
    except (SafetensorError, KeyError, TypeError, ValueError) as error:
        raise FeedError(f"{model} isn't a whole Whisper model ({type(error).__name__}: {error})") from error
    shutil.copyfile(published / "config.json", folder / SIZES)
    shutil.copyfile(published / TOKENIZER, folder / TOKENIZER)
