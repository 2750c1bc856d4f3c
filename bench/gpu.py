"""Times training steps on a GPU, in Reckon and in eager PyTorch, both in float32 without TF32.

In both, each step copies its batch from the host and reads its loss back.
"""

import argparse
import json
import subprocess
import tempfile
import time

import torch

import torch_networks

BATCH_SIZES = {"dense": 4096, "convolutional": 256, "transformer": 64, "embeddings": 4096}
WARM_UP_STEPS = 10


def reckon_rate(name: str, rows: int, options: argparse.Namespace) -> float:
    with tempfile.TemporaryDirectory() as folder:
        command = [options.program, name, options.width, rows, options.seconds, options.device, folder]
        result = subprocess.run([str(word) for word in command], stdout=subprocess.PIPE, check=True)
    return float(json.loads(result.stdout)["steps_per_sec"])


def pytorch_rate(name: str, rows: int, options: argparse.Namespace) -> float:
    on_gpu = options.device.startswith("gpu")
    device = options.device.replace("gpu", "cuda") if on_gpu else "cpu"
    network = getattr(torch_networks, name)(options.width, rows)
    model = network.model.to(device)
    optimizer = network.optimizer()
    batch = [network.inputs, torch.randint(torch_networks.CLASSES, (rows,))]
    batch = [part.pin_memory() if on_gpu else part for part in batch]

    def step() -> None:
        inputs, labels = (part.to(device, non_blocking=True) for part in batch)
        loss = torch.nn.functional.cross_entropy(model(inputs), labels)
        loss.item()  # Here, as in Reckon, the GPU has the backward pass to do while the next step begins.
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()

    for _ in range(WARM_UP_STEPS):
        step()
    start, steps = time.perf_counter(), 0
    while (elapsed := time.perf_counter() - start) < options.seconds:
        step()
        steps += 1
    return steps / elapsed


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", help="the built gpu_steps")
    parser.add_argument("--device", default="gpu:0", help="with cpu:0 or sim:0, PyTorch runs on the CPU")
    parser.add_argument("--width", type=int, default=1024, help="sets the models' sizes; a multiple of 16")
    parser.add_argument("--batch-size", type=int, help="for all models")
    parser.add_argument("--seconds", type=float, default=3, help="for each model, in each of the two")
    options = parser.parse_args()
    if options.device.startswith("gpu"):
        if not torch.cuda.is_available():
            print("The benchmark is skipped: PyTorch finds no GPU on this machine.")
            return
        print(torch.cuda.get_device_name(options.device.replace("gpu", "cuda")))
    torch.backends.cudnn.allow_tf32 = False

    print(f"Examples a second on {options.device}, beside PyTorch {torch.__version__}")
    print(f"{'model':<14}{'batch':>6}{'Reckon':>12}{'PyTorch':>12}{'ratio':>7}")
    for name, usual_rows in BATCH_SIZES.items():
        rows = options.batch_size or usual_rows
        ours, theirs = (rows * rate(name, rows, options) for rate in (reckon_rate, pytorch_rate))
        print(f"{name:<14}{rows:>6}{ours:>12,.0f}{theirs:>12,.0f}{ours / theirs:>7.2f}")


if __name__ == "__main__":
    main()
