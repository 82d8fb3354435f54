"""A PyTorch script to watch. Given a file, it writes there what PyTorch's own profiler saw."""

import json
import sys

import torch


def work() -> None:
    data = torch.rand(4096, 4096, device="cuda")
    for _ in range(60):
        data = torch.softmax(torch.tanh(data @ data), dim=1)
    torch.cuda.synchronize()


if len(sys.argv) == 1:
    work()
else:
    with torch.profiler.profile(activities=[torch.profiler.ProfilerActivity.CUDA]) as profile:
        work()
    events = [event for event in profile.events() if event.device_type == torch.autograd.DeviceType.CUDA]
    kernels = [event for event in events if not event.name.startswith(("Memset", "Memcpy"))]
    with open(sys.argv[1], "w") as out:
        json.dump({"launches": len(kernels), "total_us": sum(event.device_time for event in kernels)}, out)
