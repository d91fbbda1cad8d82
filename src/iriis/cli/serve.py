"""`iriis up`, and its two halves for running apart."""

from iriis.core.settings import load_settings


def up() -> None:
    """Run all of Iriis: Temporal, Postgres, the API and a worker."""
    from iriis.cli.stack import run_stack

    run_stack(load_settings(), embedded=True, api=True, worker=True)


def api() -> None:
    """Run only the API, against DATABASE_URL and TEMPORAL_ADDRESS."""
    from iriis.cli.stack import run_stack

    run_stack(load_settings(), embedded=False, api=True, worker=False)


def worker() -> None:
    """Run only a worker, against DATABASE_URL and TEMPORAL_ADDRESS. Run as many as you like."""
    from iriis.cli.stack import run_stack

    run_stack(load_settings(), embedded=False, api=False, worker=True)
