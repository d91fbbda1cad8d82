"""Why a download failed, and what the owner can do about it."""

from iriis.core.errors import IriisError, describe
from iriis.core.text import shorten

USUAL_REMEDY = (
    "Check the internet connection, any proxy and the free disk space, then try again. "
    "It is needed only once."
)
_HUB = "the model hub"
_TOKEN = "HF_TOKEN in Iriis's environment"


def explain(error: BaseException) -> tuple[str, str]:
    """The cause, as a clause, and the remedy."""
    import httpx2
    from huggingface_hub import errors as hub

    if isinstance(error, hub.LocalEntryNotFoundError):  # Its words are the same for any cause.
        error = error.__cause__ or error
    match error:
        case IriisError():
            return str(error), "Check its name."
        case hub.OfflineModeIsEnabled():
            return "HF_HUB_OFFLINE is set", "Unset it until the download is done."
        case hub.GatedRepoError():
            return f"{_HUB} restricts it", f"Accept its terms there, and set {_TOKEN}."
        case hub.RepositoryNotFoundError():
            return f"{_HUB} has no such model", f"Check its name. A private one needs {_TOKEN}."
        case hub.RemoteEntryNotFoundError():
            file = error.response.url.path.rpartition("/")[2]
            return f"the model has no file {file}", "Check its name, or choose another."
        case hub.HfHubHTTPError() if (status := error.response.status_code) in (401, 403):
            remedy = f"Check that no proxy or firewall bars it, and any {_TOKEN}."
            return f"{_HUB} refused it with status {status}", remedy
        case hub.HfHubHTTPError():
            return f"{_HUB} answered with status {error.response.status_code}", "Try again later."
        case httpx2.TransportError():
            return f"{_HUB} cannot be reached: {_one_line(error)}", USUAL_REMEDY
    return _one_line(error), USUAL_REMEDY


def _one_line(error: BaseException) -> str:
    return shorten(" ".join(describe(error).split()), 500)
