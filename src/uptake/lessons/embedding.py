"""The embedding model. `python -m uptake.lessons.embedding` downloads it."""

from __future__ import annotations

import os
import subprocess
import sys
from collections.abc import Sequence
from functools import cache

import numpy as np
from numpy.typing import NDArray

from uptake.core.times import MINUTE
from uptake.store import state
from uptake.store.database import Store

# Both libraries read these when they are imported.
os.environ["ORT_DISABLE_TELEMETRY"] = os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"

NAME = "Xenova/all-MiniLM-L6-v2"
_FILES = ("tokenizer.json", "onnx/model_quantized.onnx")
_DIMENSIONS, _TOKENS, _CHARS = 384, 256, 4000
_DOWNLOAD_SECONDS, _RETRY_AFTER = 60, 10 * MINUTE
_TRIED = "model_download_tried"

Matrix = NDArray[np.float32]


class Model:
    def __init__(self, tokenizer: str, weights: str) -> None:
        import onnxruntime
        from tokenizers import Tokenizer

        onnxruntime.disable_telemetry_events()
        self._tokenizer = Tokenizer.from_file(tokenizer)
        self._tokenizer.enable_truncation(_TOKENS)
        self._tokenizer.no_padding()
        options = onnxruntime.SessionOptions()
        options.log_severity_level = 3
        options.intra_op_num_threads = 1  # texts are short, and the agent needs the other cores
        self._session = onnxruntime.InferenceSession(weights, options, providers=["CPUExecutionProvider"])

    def embed(self, texts: Sequence[str]) -> list[bytes]:
        """One by one, because a quantised model's result depends on the rest of its batch."""
        found = []
        for text in texts:
            ids = np.array([self._tokenizer.encode(text[:_CHARS]).ids], dtype=np.int64)
            given = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": ids * 0}
            found.append(self._session.run(None, given)[0][0].mean(axis=0).astype("<f2").tobytes())
        return found

    @staticmethod
    def matrix(values: Sequence[bytes]) -> Matrix:
        """With rows of unit length."""
        rows = np.frombuffer(b"".join(values), "<f2").reshape(-1, _DIMENSIONS).astype(np.float32)
        rows /= np.linalg.norm(rows, axis=1, keepdims=True)
        return rows


_opened = cache(Model)


def load(store: Store, now: float) -> Model:
    if not _cached() and _may_download(store, now):
        state.put(store, _TRIED, now)
        print(f"Downloading {NAME} (23 MB) from Hugging Face, for search by meaning.", file=sys.stderr)
        # In a process of its own, which is the only way to put a limit on the whole of it.
        try:
            subprocess.run(
                [sys.executable, "-I", "-m", __name__],
                stdin=subprocess.DEVNULL,
                capture_output=True,
                timeout=_DOWNLOAD_SECONDS,
            )
        except subprocess.TimeoutExpired:
            pass
    if not (files := _cached()):
        raise FileNotFoundError(f"its model is not downloaded. `{sys.executable} -m {__name__}` fetches it")
    return _opened(*files)


def _may_download(store: Store, now: float) -> bool:
    """Only for someone who is there to be told, and not again and again while there is no network."""
    from huggingface_hub import constants

    program = getattr(sys.modules["__main__"], "__package__", None)
    tried = state.get(store, _TRIED) or 0
    return program != "uptake.worker" and not constants.HF_HUB_OFFLINE and abs(now - tried) > _RETRY_AFTER


def _cached() -> list[str]:
    from huggingface_hub import try_to_load_from_cache

    found = [path for name in _FILES if isinstance(path := try_to_load_from_cache(NAME, name), str)]
    return found if len(found) == len(_FILES) else []


def download() -> None:
    from huggingface_hub import get_hf_file_metadata, hf_hub_download, hf_hub_url

    for name in () if _cached() else _FILES:
        # With no network this fails at once, where the download would retry for half a minute.
        get_hf_file_metadata(hf_hub_url(NAME, name), token=False)
        hf_hub_download(NAME, name, token=False)


if __name__ == "__main__":
    download()
