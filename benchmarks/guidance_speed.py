"""What ranking a library of 1,000 guidance entries adds to a request's processing.

    python benchmarks/guidance_speed.py DATA_FOLDER

The requests are Learned Hands posts. The entries are made of our model-written example stories.
"""

import argparse
import statistics
import time
from itertools import cycle
from pathlib import Path

from service import Service, read_rows

ENTRIES, REQUESTS = 1000, 40


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data_folder", type=Path)
    posts = read_rows(parser.parse_args().data_folder / "learned-hands/train.csv")[: REQUESTS + 1]

    with Service() as service:
        service.open_in_this_process()
        from triage.guidance import readings
        from triage.guidance.models import Entry
        from triage.intake.models import Request
        from triage.learning import serving
        from triage.learning.data import sample_stories

        answers = cycle(sample_stories())
        Entry.objects.bulk_create(
            Entry(question=f"Question {n}", answer=next(answers)) for n in range(ENTRIES)
        )
        suggesting, ranking_too = [], []
        for post in posts:
            request = Request.objects.create(text=post["text"], source="file")
            started = time.perf_counter()
            serving.score([request])
            between = time.perf_counter()
            readings.rank([request])
            suggesting.append(between - started)
            ranking_too.append(time.perf_counter() - between)
    # The first request also pays for reading the library, once.
    base, added = (statistics.median(times[1:]) * 1000 for times in (suggesting, ranking_too))
    print(f"Reading the library, once: {ranking_too[0]:.1f} s")
    print(f"Median: suggesting {base:.0f} ms; ranking adds {added:.1f} ms ({added / base:.0%})")


if __name__ == "__main__":
    main()
