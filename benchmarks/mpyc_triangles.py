"""MPyC's count of the triangles of mutual ties, which checks neither rows nor servers.

Run it with MPyC's own options, such as -M3, after the path of a .npy file of who names whom.
"""

import json
import sys
import time

import numpy as np
from mpyc.runtime import mpc


async def count(named: np.ndarray) -> None:
    """Print the count, and the first party's CPU time from the shared rows on."""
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
    mpc.run(count(np.load(sys.argv[1]).astype(int)))
