"""The models of networks.h, as one would write them in PyTorch: its own layers, attention and optimizers."""

from dataclasses import dataclass

import torch
from torch import nn

CLASSES = 10


@dataclass
class Network:
    model: nn.Module
    inputs: torch.Tensor
    is_sparse: bool = False

    def optimizer(self) -> torch.optim.Optimizer:
        if self.is_sparse:
            return torch.optim.Adagrad(self.model.parameters(), lr=0.01, initial_accumulator_value=0.1)
        return torch.optim.Adam(self.model.parameters())


def classify(inputs: int, width: int, hidden_layers: int) -> list[nn.Module]:
    sizes = [inputs] + [width] * (hidden_layers - 1)
    return [*(layer for size in sizes for layer in (nn.Linear(size, width), nn.ReLU())), nn.Linear(width, CLASSES)]


def dense(width: int, rows: int) -> Network:
    return Network(nn.Sequential(*classify(width, width, 4)), torch.rand(rows, width))


def convolutional(width: int, rows: int) -> Network:
    channels = [3, width // 16, width // 8, width // 4]
    layers: list[nn.Module] = []
    for i in range(3):
        layers += [nn.Conv2d(channels[i], channels[i + 1], 3, padding=1), nn.ReLU(), nn.MaxPool2d(2)]
    model = nn.Sequential(*layers, nn.Flatten(), *classify(16 * channels[-1], width, 1))
    return Network(model, torch.rand(rows, 3, 32, 32))


def transformer(width: int, rows: int) -> Network:
    layers = [nn.Embedding(8 * width, width // 2)]
    for _ in range(4):
        block = nn.TransformerEncoderLayer(width // 2, 8, 2 * width, 0.1, "gelu", batch_first=True)
        block.self_attn.dropout = block.dropout.p = 0.0  # networks.h drops only each half's result.
        layers.append(block)
    mean = [nn.AdaptiveAvgPool2d((1, None)), nn.Flatten()]
    model = nn.Sequential(*layers, *mean, nn.Linear(width // 2, CLASSES))
    return Network(model, torch.randint(8 * width, (rows, width // 8)))


def embeddings(width: int, rows: int) -> Network:
    model = nn.Sequential(nn.Embedding(width * width, 32, sparse=True), nn.Flatten(), *classify(26 * 32, width, 2))
    return Network(model, torch.randint(width * width, (rows, 26)), is_sparse=True)
