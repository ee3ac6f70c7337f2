"""The errors that users see. Each message names its cause and its remedy."""


class TextcombError(Exception):
    """Base of every error that is reported without a traceback."""

    exit_code = 1


class InputError(TextcombError):
    """Bad usage or input: running the same command again cannot help."""

    exit_code = 2


class BrokerError(InputError):
    """Redis cannot be reached, or is not fit to hold the job."""


class JobFailed(TextcombError):
    """The job started and did not finish."""


class Cancelled(JobFailed):
    """The job was cancelled while a unit of it ran."""
