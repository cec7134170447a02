"""Running a sequence-to-sequence model, such as T5 or BART, over segments of text."""

from collections.abc import Sequence
from functools import lru_cache

import torch
from transformers import AutoModelForSeq2SeqLM, AutoTokenizer, GenerationConfig

from triage.core.errors import ModelError
from triage.nlp.devices import best_device
from triage.nlp.hub import fetch
from triage.nlp.pretrained import open_network


@lru_cache(maxsize=1)
def open_writer(name: str) -> "Writer":
    return Writer(name)


class Writer:
    def __init__(self, name: str) -> None:
        folder, device = fetch(name), best_device()
        # T5 overflows in float16.
        dtype = torch.float32 if device.dtype == torch.float16 else device.dtype
        try:
            self.model = open_network(AutoModelForSeq2SeqLM, folder, dtype=dtype)
        except ValueError:
            raise ModelError(f"'{name}' is not a summarising model, such as T5 or BART.") from None
        self.model.to(device.name).eval()
        # The checkpoint's own settings ask for a beam search, at four times the cost.
        own = self.model.generation_config
        self.model.generation_config = GenerationConfig(
            **{key: value for key, value in own.to_dict().items() if key.endswith("_token_id")}
        )
        self.tokenizer = AutoTokenizer.from_pretrained(folder)
        tasks = getattr(self.model.config, "task_specific_params", None) or {}
        self.prefix: str = tasks.get("summarization", {}).get("prefix", "")

    def segments(self, text: str, tokens: int) -> list[str]:
        """The text in consecutive pieces of `tokens` tokens, the last of which may be shorter."""
        # A lone surrogate would stop the tokenizer.
        text = " ".join(text.encode(errors="replace").decode().split())
        spans = self.tokenizer(
            text, add_special_tokens=False, return_offsets_mapping=True, verbose=False
        )["offset_mapping"]
        starts = [start for start, _ in spans[::tokens]]
        return [text[a:b].strip() for a, b in zip(starts, [*starts[1:], None], strict=False)]

    @torch.inference_mode()
    def write(self, segments: Sequence[str], shortest: int, longest: int) -> list[str]:
        """A summary of each segment, of a length in tokens, by greedy decoding."""
        prompts = [self.prefix + segment for segment in segments]
        inputs = self.tokenizer(
            prompts, padding=True, truncation=True, max_length=1024, return_tensors="pt"
        )
        written = self.model.generate(
            **inputs.to(self.model.device),
            min_new_tokens=shortest,
            max_new_tokens=longest,
            no_repeat_ngram_size=3,
        )
        return [t.strip() for t in self.tokenizer.batch_decode(written, skip_special_tokens=True)]
