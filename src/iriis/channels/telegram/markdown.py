"""Markdown as the few styles that Telegram has."""

import re
from collections.abc import Iterator, Sequence

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode as Node

from iriis.channels.telegram.parts import Span, Tag

# Telegram links a bare address by itself, and `Ana <ana@example.com>` should keep its brackets.
_PARSER = MarkdownIt("js-default").disable("autolink")
_STYLES = {"strong": "b", "em": "i", "s": "s", "heading": "b", "blockquote": "blockquote"}
_OPENABLE = re.compile(r"https?://|mailto:", re.I)

Tags = tuple[Tag, ...]


def spans_of(markdown: str) -> list[Span]:
    root = Node(_PARSER.parse(markdown))
    return [span for span in _blocks(root.children, (), "", "\n\n") if span.text]


def _blocks(nodes: Sequence[Node], tags: Tags, indent: str, gap: str) -> Iterator[Span]:
    for index, node in enumerate(nodes):
        if index:
            yield Span(gap + indent, tags)
        yield from _block(node, _with(tags, _STYLES.get(node.type)), indent)


def _block(node: Node, tags: Tags, indent: str) -> Iterator[Span]:
    match node.type:
        case "fence" | "code_block":
            language = re.match(r"[\w+#-]{1,30}", node.info.strip())
            inner = (Tag("code", language[0]),) if language else ()
            yield Span(node.content.rstrip("\n"), (*tags, Tag("pre"), *inner))
        case "bullet_list" | "ordered_list":
            first = int(node.attrs.get("start", 1))
            for index, item in enumerate(node.children):
                mark = f"{first + index}. " if node.type == "ordered_list" else "• "
                yield Span((f"\n{indent}" if index else "") + mark, tags)
                yield from _blocks(item.children, tags, indent + "    ", "\n")
        case "table":
            yield from _table(node, tags)
        case "blockquote":
            yield from _blocks(node.children, tags, indent, "\n\n")
        case "hr":
            yield Span("———", tags)
        case _:
            yield from _inline(node, tags)


def _table(table: Node, tags: Tags) -> Iterator[Span]:
    """A line for each row. Aligned columns would wrap on a phone, and could hold no links."""
    rows = [row for section in table.children for row in section.children]
    for number, row in enumerate(rows):
        for column, cell in enumerate(row.children):
            yield Span(" | " if column else "\n" if number else "", tags)
            yield from _inline(cell, _with(tags, None if number else "b"))


def _inline(parent: Node, tags: Tags) -> Iterator[Span]:
    for node in parent.children:
        match node.type:
            case "softbreak" | "hardbreak":
                yield Span("\n", tags)
            case "code_inline":
                # Code can be in a quote, but in no other style. A link matters more.
                is_link = any(tag.name == "a" for tag in tags)
                quote = tuple(tag for tag in tags if tag.name == "blockquote")
                yield Span(node.content, tags if is_link else (*quote, Tag("code")))
            case "link" | "image":
                address = str(node.attrs.get("href") or node.attrs.get("src") or "")
                inner = _with(tags, "a", address) if _OPENABLE.match(address) else tags
                words = [span for span in _inline(node, inner) if span.text]
                yield from words or [Span(address, inner)]
            case _ if node.children:
                yield from _inline(node, _with(tags, _STYLES.get(node.type)))
            case _:
                yield Span(node.content, tags)


def _with(tags: Tags, name: str | None, value: str = "") -> Tags:
    """No style can be inside itself."""
    if name is None or any(tag.name == name for tag in tags):
        return tags
    return (*tags, Tag(name, value))
