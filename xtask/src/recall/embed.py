"""Prints the nearest documents to each question. Usage: embed.py TEXTS.json CACHE_FILE."""

import json
import shelve
import sys
from pathlib import Path

import numpy as np
import onnxruntime
from huggingface_hub import hf_hub_download
from tokenizers import Tokenizer

MODEL = "Xenova/all-MiniLM-L6-v2"


def embed(texts: list[str], cache: "shelve.Shelf[np.ndarray]") -> np.ndarray:
    """Gives each text's mean token vector at length 1, as the model was trained."""
    missing = [text for text in dict.fromkeys(texts) if text not in cache]
    if missing:
        tokenizer = Tokenizer.from_file(hf_hub_download(MODEL, "tokenizer.json"))
        tokenizer.padding = None
        encoder = tokenizer.compile()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        model = hf_hub_download(MODEL, "onnx/model.onnx")
        session = onnxruntime.InferenceSession(model, options)
        for text in missing:
            ids = np.array([encoder.encode(text).ids], dtype=np.int64)
            inputs = {
                "input_ids": ids,
                "attention_mask": np.ones_like(ids),
                "token_type_ids": np.zeros_like(ids),
            }
            mean = session.run(None, inputs)[0][0].mean(axis=0)
            cache[text] = mean / np.linalg.norm(mean)
    return np.stack([cache[text] for text in texts])


def main() -> None:
    """Reads the texts, and prints a JSON list of document numbers for each question."""
    texts = json.loads(Path(sys.argv[1]).read_text(encoding="utf-8"))
    with shelve.open(sys.argv[2]) as cache:
        cosines = embed(texts["questions"], cache) @ embed(texts["documents"], cache).T
    nearest = np.argsort(-cosines, axis=1, kind="stable")[:, : texts["top"]]
    print(json.dumps(nearest.tolist()))


if __name__ == "__main__":
    main()
