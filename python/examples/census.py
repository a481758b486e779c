"""A census of Catagolue's soups, spread over a Dask cluster.

python census.py 10000                     # on this machine's cores
python census.py 10000000 tcp://HOST:8786  # on a cluster whose workers have lifejump
"""

import sys

import lifejump as lj
from distributed import Client, as_completed

SOUPS_IN_A_TASK = 250


def search(seeds: range) -> lj.Census:
    # Dask already has a task on each core.
    return lj.census(prefix="k_census", seeds=seeds, threads=1, memory="256MiB")


def main(count: int, scheduler: str | None = None) -> None:
    starts = range(0, count, SOUPS_IN_A_TASK)
    shards = [range(start, min(start + SOUPS_IN_A_TASK, count)) for start in starts]
    total = lj.Census()
    with Client(scheduler) if scheduler else Client(dashboard_address=None) as client:
        for _, census in as_completed(client.map(search, shards), with_results=True):
            total += census
    for kind in total.census:
        print(kind["count"], kind["name"] or kind["apgcode"])
    for soup in total.unresolved:
        print(f"unresolved: {soup['pattern']}: {soup['reason']}")


if __name__ == "__main__":
    main(int(sys.argv[1]), *sys.argv[2:3])
