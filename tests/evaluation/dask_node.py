"""A Dask scheduler, or with its address a worker, on the loopback interface alone. It prints its address."""

import asyncio
import sys

import distributed
from distributed.comm.inproc import global_manager

LOOPBACK = {"host": "127.0.0.1", "dashboard": False, "dashboard_address": "127.0.0.1:0"}


def never_get_ip(*arguments, **options):
    """Dask's `get_ip` finds this machine's address by aiming a socket at a public one."""
    raise AssertionError("Dask's get_ip was reached")


async def serve(folder, scheduler=None):
    distributed.utils._get_ip, global_manager._ip = never_get_ip, "127.0.0.1"
    if scheduler is None:
        node = distributed.Scheduler(port=0, local_directory=folder, **LOOPBACK)
    else:
        node = distributed.Worker(scheduler, nthreads=1, local_directory=folder, **LOOPBACK)
        node._protocol = None  # still TCP; once that is spelt out, the worker calls get_ip despite its host
    async with node:
        print(node.address, flush=True)  # noqa: T201
        await node.finished()


if __name__ == "__main__":
    asyncio.run(serve(*sys.argv[1:]))
