"""Going on with the long jobs that a server's end cut off."""

# Importing these makes their tasks known.
from core.workspace import documents, evaluations, runs  # noqa: F401
from core.workspace.access import has_allow_list
from core.workspace.items import Workspace


def restart_jobs(workspace: Workspace) -> None:
    """In their old order, each with the access that its person has today."""
    job_list = workspace.job_list
    for job in job_list.take_over():
        is_signed = job.person is not None and has_allow_list()
        user = workspace.accounts.user_named(str(job.person)) if is_signed else None
        item = workspace.seen_by(user).find(job.item)
        if item is None or (is_signed and user is None):
            job_list.remove(job)
        else:
            job_list.start(job, item)
