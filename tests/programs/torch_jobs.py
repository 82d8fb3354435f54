"""PyTorch jobs to watch: torch_jobs.py JOB [FILE].

Given a file, it writes there what PyTorch's own profiler saw, and beside it that profiler's trace.
"""

import json
import sys
import time

import torch


def transformer() -> torch.nn.TransformerEncoder:
    layer = torch.nn.TransformerEncoderLayer(512, 8, batch_first=True, device="cuda")
    return torch.nn.TransformerEncoder(layer, 6)


def train() -> None:
    model = transformer()
    optimiser = torch.optim.Adam(model.parameters())
    for _ in range(20):
        optimiser.zero_grad()
        model(torch.rand(64, 256, 512).cuda()).square().mean().backward()
        optimiser.step()


def generate() -> None:
    """Launch-bound, with a token read back at each step."""
    model = transformer().eval()
    embedding = torch.nn.Embedding(1000, 512, device="cuda")
    tokens = [0]
    began = 0.0
    with torch.no_grad():
        for step in range(400):
            began = time.perf_counter() if step == 100 else began
            hidden = model(embedding(torch.tensor([tokens[-32:]], device="cuda")))
            tokens.append(int((hidden[0, -1] @ embedding.weight.T).argmax()))
    print("numbers:", time.perf_counter() - began, file=sys.stderr)


def graphs() -> None:
    model = transformer().eval()
    data = torch.rand(16, 128, 512, device="cuda")
    graph = torch.cuda.CUDAGraph()
    with torch.no_grad():
        model(data)
        with torch.cuda.graph(graph):
            model(data)
    for _ in range(100):
        graph.replay()


def item() -> None:
    data = torch.rand(4096, 4096, device="cuda")
    for _ in range(500):
        data = torch.softmax(data @ data, dim=1)
        data.sum().item()  # fault: item


def run() -> None:
    torch.manual_seed(1)
    {"train": train, "generate": generate, "graphs": graphs, "item": item}[sys.argv[1]]()
    torch.cuda.synchronize()


if len(sys.argv) == 2:
    run()
else:
    with torch.profiler.profile(activities=[torch.profiler.ProfilerActivity.CUDA]) as profile:
        run()
    profile.export_chrome_trace(sys.argv[2] + ".trace.json")
    with open(sys.argv[2] + ".trace.json") as trace:
        events = json.load(trace)["traceEvents"]
    kernels = [event for event in events if event.get("cat") == "kernel"]
    copies = [event for event in events if event.get("cat") in ("gpu_memcpy", "gpu_memset")]
    replays = {event["args"]["correlation"] for event in events if event.get("name") == "cudaGraphLaunch"}
    seen = {
        "launches": len(kernels),
        "total_us": sum(kernel["dur"] for kernel in kernels),
        "copies": len(copies),
        "graph_kernels": sum(kernel["args"]["correlation"] in replays for kernel in kernels),
    }
    with open(sys.argv[2], "w") as out:
        json.dump(seen, out)
