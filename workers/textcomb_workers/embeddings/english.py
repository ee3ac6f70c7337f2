"""`--model english`: all-MiniLM-L6-v2, quantised to 23 MB, on ONNX Runtime."""

from collections.abc import Callable, Sequence

import numpy as np

from textcomb_workers.errors import InputError

NAME = "english"
REPOSITORY = "Xenova/all-MiniLM-L6-v2"
REVISION = "751bff37182d3f1213fa05d7196b954e230abad9"  # fixed, since stored maps hold its vectors
MOST_TOKENS = 128  # of a text: what the model was trained on


def load_english() -> Callable[[Sequence[str]], np.ndarray]:
    import onnxruntime
    from tokenizers import Tokenizer

    tokeniser = Tokenizer.from_file(_fetched("tokenizer.json"))
    tokeniser.no_padding()
    tokeniser.enable_truncation(MOST_TOKENS)
    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # units run side by side
    model = _fetched("onnx/model_quantized.onnx")
    session = onnxruntime.InferenceSession(model, options, ["CPUExecutionProvider"])

    def encode(text: str) -> np.ndarray:
        """One text at a time: the model scales a batch as a whole, so a text would depend on the others."""
        ids = np.array([tokeniser.encode(text).ids], np.int64)
        given = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        return session.run(None, given)[0][0].mean(axis=0)

    return lambda texts: np.array([encode(text) for text in texts])


def _fetched(name: str) -> str:
    """The path of a file of the model, which is downloaded once."""
    from huggingface_hub import hf_hub_download

    try:
        return hf_hub_download(REPOSITORY, name, revision=REVISION)
    except Exception as error:  # its HTTP client's errors have no common base with its own
        raise InputError(
            f"Cannot fetch --model {NAME} ({REPOSITORY}, 23 MB) from huggingface.co. Connect this machine "
            "once, or copy the Hugging Face cache (HF_HOME) from one that has the model. "
            f"The cause: {type(error).__name__}."
        ) from error
