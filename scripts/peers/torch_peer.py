"""The BERT script that a user would write: entity markers in PyTorch, tuned for a CPU.

python torch_peer.py ENCODER TRAINING VALIDATION FOLDER EPOCHS    trains, and logs each epoch
"""

import json
import random
import sys
from pathlib import Path
from typing import Any

import torch
import transformers
from marked_text import MARKERS, Cutter, Record, Row, by_length, padded

_BATCH = 32
_RATE = 1.5e-4


def _half() -> Any:
    """bfloat16 where the processor has it. Elsewhere it is far slower than float32."""
    return torch.autocast("cpu", torch.bfloat16, torch.cpu._is_avx512_bf16_supported())


class Network(torch.nn.Module):
    def __init__(self, encoder: Any, label_count: int) -> None:
        super().__init__()
        self.encoder = encoder
        self.head = torch.nn.Linear(2 * encoder.config.hidden_size, label_count)

    def forward(self, pieces: Any, lengths: Any, markers: Any) -> Any:
        mask = torch.arange(pieces.shape[1]) < lengths[:, None]
        states = self.encoder(input_ids=pieces, attention_mask=mask).last_hidden_state
        return self.head(states[torch.arange(len(pieces))[:, None], markers].flatten(1))


def _tensors(rows: Any) -> list[Any]:
    return [torch.from_numpy(array).long() for array in padded(rows)]


def _answers(network: Network, rows: list[Row], batch_size: int) -> list[int]:
    answers: dict[int, int] = {}
    with torch.inference_mode(), _half():
        for batch in by_length(rows, range(len(rows)), batch_size):
            best = network(*_tensors([rows[at] for at in batch])).argmax(1)
            answers.update(zip(batch, best.tolist(), strict=True))
    return [answers[at] for at in range(len(rows))]


def train(name: str, records: list[Record], held: list[Record], folder: Path, epochs: int) -> None:
    torch.manual_seed(0)
    chance, labels = random.Random(0), sorted({record["label"] for record in records})
    tokenizer = transformers.AutoTokenizer.from_pretrained(name)
    tokenizer.save_pretrained(folder)
    encoder = transformers.AutoModel.from_pretrained(name, add_pooling_layer=False)
    encoder.resize_token_embeddings(len(tokenizer) + len(MARKERS), mean_resizing=False)
    encoder.get_input_embeddings().requires_grad_(False)
    network = Network(encoder, len(labels))
    cutter = Cutter(folder)
    rows, checked = cutter.cut(records), cutter.cut(held)
    truths = torch.tensor([labels.index(record["label"]) for record in records])
    steps = epochs * len(by_length(rows, range(len(rows)), _BATCH))
    optimizer = torch.optim.AdamW(network.parameters(), _RATE, fused=True)
    schedule = transformers.get_cosine_schedule_with_warmup(optimizer, steps // 10, steps)
    for epoch in range(1, epochs + 1):
        network.train()
        batches = by_length(rows, chance.sample(range(len(rows)), len(rows)), _BATCH)
        for batch in chance.sample(batches, len(batches)):
            with _half():
                logits = network(*_tensors([rows[at] for at in batch]))
            torch.nn.functional.cross_entropy(logits.float(), truths[batch]).backward()
            optimizer.step()
            schedule.step()
            optimizer.zero_grad()
        answers = zip(_answers(network.eval(), checked, _BATCH), held, strict=True)
        right = sum(labels[answer] == record["label"] for answer, record in answers)
        print(f"Epoch {epoch}: {right} of {len(held)} right in validation", file=sys.stderr)
    encoder.config.save_pretrained(folder)
    torch.save(network.state_dict(), folder / "weights.pt")
    (folder / "labels.json").write_text(json.dumps(labels))


class Peer:
    CHOICES = (16, 32, 64)
    """Batch sizes."""

    def __init__(self, folder: Path, choice: int) -> None:
        self.labels, self.batch = json.loads((folder / "labels.json").read_text()), choice
        config = transformers.AutoConfig.from_pretrained(folder)
        encoder = transformers.AutoModel.from_config(config, add_pooling_layer=False)
        self.network, self.cutter = Network(encoder, len(self.labels)).eval(), Cutter(folder)
        self.network.load_state_dict(torch.load(folder / "weights.pt", weights_only=True))

    def predict(self, records: list[Record]) -> list[str]:
        answers = _answers(self.network, self.cutter.cut(records), self.batch)
        return [self.labels[answer] for answer in answers]


if __name__ == "__main__":
    name, *files, folder, epochs = sys.argv[1:]
    lines = (Path(file).read_bytes().splitlines() for file in files)
    training, validation = ([json.loads(line) for line in part] for part in lines)
    train(name, training, validation, Path(folder), int(epochs))
