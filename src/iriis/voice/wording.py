"""What of a reply is read out."""


class Wording:
    """For one reply. It must be given every piece, in order."""

    def aloud(self, markdown: str) -> str:
        """Plain words, or "" if there are none to say."""
        return markdown.strip()
