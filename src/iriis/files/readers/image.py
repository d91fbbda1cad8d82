"""Pictures: a small upright copy for the model to look at, and their text by OCR."""

from collections.abc import Iterator

from iriis.core.errors import FileError
from iriis.files.pieces import Picture, Piece, Source, Text
from iriis.vision.pictures import as_jpeg, frames_in, open_picture, taken, upright

MOST_PAGES = 1000


def read(source: Source) -> Iterator[Piece]:
    if not source.path.stat().st_size:
        raise FileError("It is empty. Send it again.")
    with open_picture(source.path) as image:
        short, long = sorted(image.size)  # Decoding may scale a JPEG down.
        picture = upright(image)
        shown = source.scratch / "picture.jpg"
        shown.write_bytes(as_jpeg(picture))
        yield Picture(shown)

        width, height = (long, short) if picture.width > picture.height else (short, long)
        about = f"A picture of {width} × {height} pixels"
        about += f", taken {when:%Y-%m-%d %H:%M}." if (when := taken(image)) else "."
        pages = frames_in(image) if image.format == "TIFF" else 1
        if pages > 1:
            about += f" It has {pages} pages, and the first is shown."
        elif image.format in ("GIF", "PNG", "WEBP", "AVIF") and frames_in(image) > 1:
            about += " It is animated, and only its first frame is shown and read."
        yield Text(about)

        from iriis.vision.ocr import page_reader

        for page in range(min(pages, MOST_PAGES)):
            heading = f"## Page {page + 1}\n" if pages > 1 else ""
            try:
                text = page_reader().page(upright(image, page) if page else picture)
            except FileError as error:
                yield Text(f"{heading}[This page was not read. {error}]")
            else:
                yield Text(
                    heading + (f"[Read by OCR.]\n{text}" if text else "[No text was found.]")
                )
        if pages > MOST_PAGES:
            yield Text(f"[Only the first {MOST_PAGES:,} pages were read.]")
