"""Bringing in ChatGPT's export and the owner's notes."""

import errno

from fastapi import APIRouter, Request
from starlette.datastructures import UploadFile
from starlette.exceptions import HTTPException

from iriis.api.backend import BackendDep
from iriis.core.errors import IriisError, UnavailableError
from iriis.memory.importing.report import ImportReport
from iriis.memory.importing.saving import import_files

router = APIRouter(prefix="/api", tags=["import and export"])

_MOST_FILES = 1000
_HOW = f"Send 1 to {_MOST_FILES:,} files as multipart `file` fields. For more, make a zip of them."
_FILES = {"type": "array", "items": {"type": "string", "format": "binary"}}
_FORM = {"multipart/form-data": {"schema": {"type": "object", "properties": {"file": _FILES}}}}


@router.post("/import", openapi_extra={"requestBody": {"required": True, "content": _FORM}})
async def import_uploads(request: Request, backend: BackendDep) -> ImportReport:
    """Each `file` is known by its content. If none can be read, that is the error."""
    try:
        # Whatever is over a megabyte goes to a temporary file as it arrives.
        form = await request.form(max_files=_MOST_FILES, max_fields=10)
    except HTTPException as error:
        raise (IriisError(_HOW) if error.status_code == 400 else error) from None
    except OSError as error:
        if error.errno != errno.ENOSPC:
            raise
        raise UnavailableError("The temporary folder is full. Free some space.") from None
    try:
        uploads = [each for each in form.getlist("file") if isinstance(each, UploadFile)]
        if not uploads:
            raise IriisError(_HOW)
        return await import_files(backend.db, [(e.filename or "file", e.file) for e in uploads])
    finally:
        await form.close()
