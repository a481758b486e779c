"""A census of Catagolue's soups, spread over a Dask cluster.

python census.py 10000                     # on this machine's cores
python census.py 10000000 tcp://HOST:8786  # on a cluster whose workers have lifejump
"""

import sys
from collections import Counter

import lifejump as lj
from distributed import Client, as_completed

SOUPS_IN_A_TASK = 250


def search(seeds: range) -> tuple[Counter[str], lj.Pattern, lj.Analysis]:
    """The objects that these soups leave, and the soup that lives longest with its verdict."""
    soups = [lj.Pattern(f"hashsoup:C1:k_census{seed}") for seed in seeds]
    # Dask already has a task on each core.
    verdicts = [soup.analyze(threads=1, memory="256MiB") for soup in soups]
    census: Counter[str] = Counter()
    for verdict in verdicts:
        census.update({it["name"] or it["apgcode"]: it["count"] for it in verdict.census or []})
    soup, verdict = max(zip(soups, verdicts, strict=True), key=lambda pair: pair[1].lifespan or 0)
    return census, soup, verdict


def main(count: int, scheduler: str | None = None) -> None:
    starts = range(0, count, SOUPS_IN_A_TASK)
    shards = [range(start, min(start + SOUPS_IN_A_TASK, count)) for start in starts]
    total: Counter[str] = Counter()
    longest = (-1, "")
    with Client(scheduler) if scheduler else Client(dashboard_address=None) as client:
        for _, (census, soup, verdict) in as_completed(
            client.map(search, shards), with_results=True
        ):
            total += census
            longest = max(longest, (verdict.lifespan or 0, soup.to_text()))
    for name, number in sorted(total.items(), key=lambda item: (-item[1], item[0])):
        print(number, name)
    print(f"The longest lives {longest[0]} generations:\n{longest[1]}", end="")


if __name__ == "__main__":
    main(int(sys.argv[1]), *sys.argv[2:3])
