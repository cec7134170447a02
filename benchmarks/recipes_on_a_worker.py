"""Both recipes, trained by a real Celery worker on Learned Hands and scored on its test file.

python benchmarks/recipes_on_a_worker.py DATA_FOLDER [--bert JSON] [--fast JSON] [--kill]
"""

import argparse
import csv
import io
import json
import subprocess
import time
from pathlib import Path
from typing import Any

import numpy as np
from service import Service, copy_embeddings, read_rows

from triage.nlp.evaluation import metrics


def train_on_a_worker(service: Service, recipe: str, settings: Any, kill: bool) -> Any:
    from triage.learning.models import ModelVersion
    from triage.learning.tasks import start_training

    def start_worker() -> subprocess.Popen[bytes]:
        command = service.command("worker", "--queue", "training")
        return subprocess.Popen(command, env=service.environment)

    version = start_training(ModelVersion(recipe=recipe, settings=settings))
    job, worker = version.job, start_worker()
    while job.is_open and worker.poll() is None:
        time.sleep(0.2)
        job.refresh_from_db()
        if kill and len(job.detail.get("losses") or []) >= 2:
            worker.kill()
            worker.wait()
            worker, kill = start_worker(), False
    worker.terminate()
    worker.wait()
    if job.state != "done":
        raise SystemExit(f"The {recipe} job is {job.state}. {job.error}")
    version.refresh_from_db()
    seconds = (job.ended_at - job.started_at).total_seconds()
    print(f"{recipe}: {seconds:.0f} s in {job.attempts} attempt(s). {version.record}", flush=True)
    return version


def score(service: Service, test: Path) -> str:
    rows = read_rows(test)
    areas = [name for name in rows[0] if name not in ("id", "text")]
    truth = np.array([[float(row[area] or "nan") for area in areas] for row in rows])
    results = csv.DictReader(io.StringIO(service.run("classify", test)))
    suggested = [[area in row["suggested"].split("|") for area in areas] for row in results]
    scores = vars(metrics.score(truth, np.array(suggested)))
    return "\n".join(
        f"  {name}: {figure.value:.3f} ({figure.low:.3f} to {figure.high:.3f})"
        for name, figure in scores.items()
        if name != "requests"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data_folder", type=Path)
    parser.add_argument("--bert", type=json.loads, default={}, help="Settings for that recipe.")
    parser.add_argument("--fast", type=json.loads, default={}, help="Settings for that recipe.")
    parser.add_argument("--cache", type=Path, help="Saves embedding the training posts again.")
    parser.add_argument("--kill", action="store_true", help="Kill the worker after two epochs.")
    arguments = parser.parse_args()
    data = arguments.data_folder / "learned-hands"

    with Service() as service:
        service.run("load_areas", data / "areas.csv")
        service.run("import_requests", data / "train.csv", "--released")
        service.open_in_this_process()
        if arguments.cache:
            copy_embeddings(arguments.cache, [row["text"] for row in read_rows(data / "train.csv")])
        for recipe in ("bert", "fast"):
            version = train_on_a_worker(service, recipe, vars(arguments)[recipe], arguments.kill)
            print("  gate:", version.gate["explanation"])
            service.run("activate", version.pk, "--reason", "To score it")
            print(score(service, data / "test.csv"), flush=True)


if __name__ == "__main__":
    main()
