"""The commands that report on jobs: status and jobs."""

import json
from dataclasses import asdict
from datetime import datetime
from typing import TYPE_CHECKING, Any

import click

import textcomb
from textcomb.cli.options import broker_option
from textcomb.cli.terminal import duration, say, show, show_table
from textcomb.cli.workers.detached import job_argument

if TYPE_CHECKING:
    from textcomb_workers.cluster.status import Status

json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON, for scripts.")


@click.command()
@job_argument
@json_option
def status(job: str, broker: str, as_json: bool) -> None:
    """Show a job's stage, progress, time left and workers."""
    found = textcomb.JobHandle(job.strip(), broker).status()
    if as_json:
        _show_json(asdict(found))
    else:
        for heading, text in _lines(found):
            show(f"{heading:<10} {text}")
    if found.obstacle:
        (say if as_json else show)(found.obstacle)


@click.command()
@broker_option(required=True, uses_store=False)
@json_option
def jobs(broker: str, as_json: bool) -> None:
    """List the jobs in Redis."""
    found = textcomb.jobs(broker)
    if as_json:
        _show_json(list(map(asdict, found)))
    elif not found:
        say("There are no jobs. `textcomb submit INPUT` starts one.")
    else:
        headings = ["job", "kind", "state", "progress", "rows", "submitted", "kept until", "input"]
        show_table(headings, list(map(_row, found)))


def _row(job: "Status") -> list[Any]:
    times = map(_moment, (job.submitted, job.expires))
    return [job.id, job.kind, job.state, job.summary, job.rows, *times, job.name]


def _lines(job: "Status") -> list[tuple[str, str]]:
    lines = [("Job", f"{job.id}: {job.kind} {job.name}, {job.rows:,} rows"), ("State", job.state)]
    for stage in job.stages:
        if stage.name == job.stage:
            lines.append(("Stage", f"{stage.name}, {stage.done:,} of {stage.units:,} units done"))
    left = "" if job.seconds_left is None else f", about {duration(job.seconds_left)} left"
    lines.append(("Progress", f"{int(job.progress * 100)}% in {duration(job.seconds)}{left}"))
    if job.reruns:
        lines.append(("Reruns", f"{job.reruns:,} (attempts that failed or lost their worker)"))
    if job.error:
        lines.append(("Error", job.error))
    if job.store:
        lines.append(("Store", job.store))
    lines.append(("Submitted", _moment(job.submitted)))
    lines.append(
        ("Kept", f"until {_moment(job.expires)}" if job.expires else f"{job.keep_days:g} days after it ends")
    )
    lines.append(("Workers", f"{len(job.workers)} live; slots for this job: {job.slots}"))
    for worker in job.workers:
        other = f" (version {worker.version}; the job needs {job.version})" * (worker.version != job.version)
        lines.append(("", f"{worker.name}, slots: {worker.slots}{other}"))
    return lines


def _moment(moment: datetime | None) -> str:
    return f"{moment.astimezone():%Y-%m-%d %H:%M %Z}" if moment else ""


def _show_json(value: Any) -> None:
    show(json.dumps(value, indent=2, default=datetime.isoformat))
