"""What local perception makes of one picture. Nothing here is stored, or sent to a model."""

from typing import Annotated

from fastapi import APIRouter, Query, Request
from pydantic import BaseModel

from iriis.api.backend import BackendDep
from iriis.api.uploads import ONE_FILE, uploaded
from iriis.core.errors import FileError, IriisError
from iriis.core.sight import Detection, Dial, Scale

router = APIRouter(prefix="/api", tags=["vision"])


class PictureReading(BaseModel):
    """`digits` and `dial` are null where there is no telling. `problem` names a missing part."""

    detections: list[Detection]
    text: str
    digits: str | None
    dial: Dial | None
    problem: str | None


@router.post("/vision/read", openapi_extra=ONE_FILE)
async def read_picture(
    request: Request,
    backend: BackendDep,
    minimum: Annotated[float | None, Query(alias="min", ge=-1e15, le=1e15)] = None,
    maximum: Annotated[float | None, Query(alias="max", ge=-1e15, le=1e15)] = None,
) -> PictureReading:
    """`min` and `max` are the ends of a dial's scale. Without them, its face gives them."""
    scale = _scale(minimum, maximum)
    async with uploaded(request, backend.settings) as (path, _):
        try:
            still = await backend.perception.read(path, scale)
        except FileError as error:
            raise FileError(f"The file could not be read. {error}") from None
    return PictureReading(
        detections=list(still.percept.detections),
        text=still.text,
        digits=still.percept.digits.text if still.percept.digits else None,
        dial=still.percept.dial,
        problem=still.problem,
    )


def _scale(minimum: float | None, maximum: float | None) -> Scale | None:
    if minimum is None and maximum is None:
        return None
    if minimum is None or maximum is None:
        raise IriisError("Give both `min` and `max`, or neither to have the dial's face give them.")
    if minimum == maximum:
        raise IriisError("`min` and `max` are equal. Give the values at the two ends of the scale.")
    return Scale(minimum, maximum)
