"""The commands that start, end and collect jobs on workers: submit, fetch, cancel, retry and delete."""

from pathlib import Path
from typing import Any

import click

import textcomb
from textcomb.cli.display import progress_display
from textcomb.cli.options import broker_option, folder_options, inputs_argument, job_options, together
from textcomb.cli.terminal import say, show
from textcomb_workers.cluster import KEEP_DAYS
from textcomb_workers.errors import InputError

job_argument = together(click.argument("job"), broker_option(required=True, uses_store=False))
stored_job_argument = together(click.argument("job"), broker_option(required=True))


@click.command()
@inputs_argument
@job_options
@click.option(
    "--keep-days", metavar="DAYS", type=float, help=f"How long an ended job is kept.  [default: {KEEP_DAYS}]"
)
@click.option("--jobs", type=int, hidden=True, expose_value=False)  # as with `run --broker`, it has no effect
@broker_option(required=True)
def submit(inputs: tuple[Path, ...], **options: Any) -> None:
    """Upload a job for the workers, print its id, and exit."""
    with progress_display() as listener:
        handle = textcomb.submit(list(inputs), progress=listener, **options)
    show(handle.id)
    status = handle.status()
    for note in status.notes:
        say(note)
    say(f"Submitted {status.rows:,} rows. `textcomb fetch {handle.id} -o OUT` waits for the result.")
    if status.obstacle:
        say(status.obstacle)


@click.command()
@stored_job_argument
@folder_options
def fetch(
    job: str, broker: str, store: str | None, output: Path, overwrite: bool, report_texts: bool
) -> None:
    """Wait for a job, and write its result.

    For a job of `correct` or `duplicates`, OUT is the file that the command would have written.
    """
    from textcomb.cli.run import deliver

    handle = textcomb.attach(job, broker, store)
    if handle.status().kind == "run":
        deliver(handle.finish, output, overwrite, report_texts)
        return
    from textcomb.outputs.writers import check_output, write_table

    check_output(output, ())
    if output.exists() and not overwrite:
        raise InputError(f"{output} exists. Give another name, or replace it with --overwrite.")
    with progress_display() as listener:
        table = handle.fetch(listener)
    for note in write_table(table, output):
        say(note)
    show(f"{len(table):,} rows written to {output}")


@click.command()
@job_argument
def cancel(job: str, broker: str) -> None:
    """Stop a job. `retry` can resume it."""
    state = textcomb.attach(job, broker).cancel()
    if state == "cancelled":
        say(f"Job {job} is cancelled. `textcomb retry` resumes it; `textcomb delete` frees its room.")
    else:
        say(f"Job {job} had already ended: its state is {state}.")


@click.command()
@job_argument
def retry(job: str, broker: str) -> None:
    """Resume a failed or cancelled job from its finished units."""
    state = textcomb.attach(job, broker).retry()
    say(f"Job {job} is {state}. `textcomb fetch {job} -o OUT` gets its result.")


@click.command()
@stored_job_argument
def delete(job: str, broker: str, store: str | None) -> None:
    """Stop a job, and remove it and its result."""
    textcomb.attach(job, broker, store).delete()
    say(f"Job {job} is deleted.")
