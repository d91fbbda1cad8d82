"""What is kept of a command's output, however much it prints."""


class Ends:
    """`kept` is the first `head` and the last `tail` bytes of the `size` that were added."""

    def __init__(self, head: int, tail: int) -> None:
        self._head, self._tail = head, tail
        self.kept = bytearray()
        self.size = 0

    def add(self, chunk: bytes) -> None:
        self.size += len(chunk)
        self.kept += chunk
        del self.kept[self._head : -self._tail]

    @property
    def text(self) -> str:
        """Both ends, with a note of what lay between them."""
        left_out = self.size - len(self.kept)
        gap = f"\n[{left_out:,} bytes left out]\n".encode() if left_out else b""
        return (self.kept[: self._head] + gap + self.kept[self._head :]).decode(errors="replace")
