"""Times eager PyTorch on the ResNet or the BERT of networks.h, and prints one JSON object."""

import argparse
import json
import time

import torch
from torch import nn

CLASSES, LENGTH, VOCABULARY, DEPTH, DROPOUT = 10, 128, 30_522, 64, 0.1
WARM_UP_STEPS = 10


def convolve(channels: int, filters: int, size: int, stride: int) -> nn.Module:
    return nn.Sequential(nn.Conv2d(channels, filters, size, stride, size // 2, bias=False), nn.BatchNorm2d(filters))


class Block(nn.Module):  # type: ignore[misc]
    def __init__(self, channels: int, filters: int) -> None:
        super().__init__()
        stride = filters // channels
        self.shortcut = nn.Identity() if stride == 1 else convolve(channels, filters, 1, stride)
        self.path = nn.Sequential(
            convolve(channels, filters, 3, stride), nn.ReLU(inplace=True), convolve(filters, filters, 3, 1)
        )

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        return self.path(x).add_(self.shortcut(x)).relu_()


def resnet(width: int) -> nn.Module:
    filters = [width << block // 3 for block in range(9)]
    stem = [convolve(3, width, 3, 1), nn.ReLU(inplace=True)]
    head = [nn.AdaptiveAvgPool2d(1), nn.Flatten(), nn.Linear(filters[-1], CLASSES)]
    return nn.Sequential(*stem, *map(Block, [width, *filters], filters), *head)


class Layer(nn.Module):  # type: ignore[misc]
    def __init__(self, width: int) -> None:
        super().__init__()
        self.project, self.mix = nn.Linear(width, 3 * width), nn.Linear(width, width)
        self.feed = nn.Sequential(nn.Linear(width, 4 * width), nn.GELU(), nn.Linear(4 * width, width))
        self.first_norm, self.second_norm, self.drop = nn.LayerNorm(width), nn.LayerNorm(width), nn.Dropout(DROPOUT)

    def forward(self, x: torch.Tensor, penalty: torch.Tensor) -> torch.Tensor:
        queries, keys, values = self.project(x).view(len(x), LENGTH, 3, -1, DEPTH).permute(2, 0, 3, 1, 4)
        mixed = nn.functional.scaled_dot_product_attention(queries, keys, values, penalty, DROPOUT)
        x = self.first_norm(x + self.drop(self.mix(mixed.transpose(1, 2).flatten(2))))
        return self.second_norm(x + self.drop(self.feed(x)))


class Bert(nn.Module):  # type: ignore[misc]
    def __init__(self, width: int) -> None:
        super().__init__()
        self.words, self.places = nn.Embedding(VOCABULARY, width), nn.Parameter(torch.randn(LENGTH, width))
        self.stem = nn.Sequential(nn.LayerNorm(width), nn.Dropout(DROPOUT))
        self.layers = nn.ModuleList(Layer(width) for _ in range(width // DEPTH))
        self.head = nn.Sequential(nn.Linear(width, width), nn.Tanh(), nn.Linear(width, CLASSES))

    def forward(self, ids: torch.Tensor) -> torch.Tensor:
        x, penalty = self.stem(self.words(ids) + self.places), -1e4 * (ids == 0)[:, None, None, :]
        for layer in self.layers:
            x = layer(x, penalty)
        return self.head(x[:, 0])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("network", choices=["resnet", "bert"])
    parser.add_argument("width", type=int)
    parser.add_argument("batch_size", type=int)
    parser.add_argument("seconds", type=float)
    parser.add_argument("--channels-last", action="store_true")
    args = parser.parse_args()

    torch.set_flush_denormal(True)
    labels = torch.randint(CLASSES, (args.batch_size,))
    if args.network == "resnet":
        layout = torch.channels_last if args.channels_last else torch.contiguous_format
        model = resnet(args.width).to(memory_format=layout)
        inputs = torch.rand(args.batch_size, 3, 32, 32).to(memory_format=layout)
        optimizer = torch.optim.SGD(model.parameters(), lr=0.01, momentum=0.9, fused=True)
    else:
        model, inputs = Bert(args.width), torch.randint(VOCABULARY, (args.batch_size, LENGTH))
        optimizer = torch.optim.Adam(model.parameters(), lr=1e-4, fused=True)

    def step() -> None:
        optimizer.zero_grad()
        nn.functional.cross_entropy(model(inputs), labels).backward()
        optimizer.step()

    for _ in range(WARM_UP_STEPS):
        step()
    start, steps = time.perf_counter(), 0
    while (elapsed := time.perf_counter() - start) < args.seconds:
        step()
        steps += 1
    print(json.dumps({"steps_per_sec": steps / elapsed}))


if __name__ == "__main__":
    main()
