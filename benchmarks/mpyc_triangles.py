"""MPyC's count of the triangles of mutual ties, which checks neither rows nor servers."""

import asyncio
import json
import socket
import subprocess
import sys
import time
from contextlib import ExitStack
from functools import partial
from pathlib import Path

import numpy as np


def mpyc_count(named: np.ndarray, folder: Path) -> dict[str, float]:
    """The count, and a party's mean CPU time from the shared rows on, in three processes."""
    np.save(path := folder / "named.npy", named)
    with ExitStack() as stack:
        free = [stack.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in range(3)]
        parties = [f"-P127.0.0.1:{each.getsockname()[1]}" for each in free]
    command = [sys.executable, __file__, str(path), "--no-log", *parties]
    with ExitStack() as stack:
        started = [
            stack.enter_context(subprocess.Popen([*command, f"-I{at}"], stdout=subprocess.PIPE))
            for at in range(3)
        ]
        for process in started:
            stack.callback(process.kill)
        found = [json.loads(process.communicate(timeout=900)[0]) for process in started]
    return found[0] | {"seconds": np.mean([each["seconds"] for each in found])}


async def _count(named: np.ndarray) -> None:
    loop = asyncio.get_running_loop()
    loop.create_server = partial(loop.create_server, host="127.0.0.1")
    field = mpc.SecFld(2**61 - 1)
    await mpc.start()
    rows = mpc.input(field.array(named.astype(object)), senders=0)
    await mpc.gather(rows)
    started = time.process_time()
    lower = rows * rows.T * np.tri(len(named), k=-1, dtype=int)
    triangles = await mpc.output((lower @ lower).reshape(-1) @ lower.reshape(-1))
    seconds = time.process_time() - started
    await mpc.shutdown()
    print(json.dumps({"triangles": int(triangles), "seconds": seconds}))


if __name__ == "__main__":
    from mpyc.runtime import mpc  # it reads its options when it is imported

    mpc.run(_count(np.load(sys.argv[1]).astype(int)))
