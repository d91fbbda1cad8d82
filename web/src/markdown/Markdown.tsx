// Markdown becomes elements directly. No string is ever handed to the browser as HTML.

import { type ComponentChild, type ComponentChildren, h } from "preact";
import { useMemo } from "preact/hooks";
import { Scroller } from "../ui/Layout";
import { Code } from "./Code";
import { linkified, parse, type Token } from "./parse";
import { RemoteImage } from "./RemoteImage";

export function Markdown({ text }: { text: string }) {
  const content = useMemo(() => render(parse(text)), [text]);
  return <div class="markdown">{content}</div>;
}

/** The owner's own words, as they were typed. */
export function PlainText({ text }: { text: string }) {
  const content = useMemo(
    () => linkified(text).map((run) => (run.url ? h(Link, { href: run.url }, run.text) : run.text)),
    [text],
  );
  return <span>{content}</span>;
}

export function Link(props: { href: string; class?: string; children?: ComponentChildren }) {
  if (props.href.startsWith("#")) return <a {...props} />;
  return <a {...props} title={props.href} target="_blank" rel="noopener noreferrer" />;
}

/** The tokens come flat, with an opening and a closing one around each element. */
function render(tokens: Token[]): ComponentChild[] {
  const open: { token: Token; siblings: ComponentChild[] }[] = [];
  let nodes: ComponentChild[] = [];
  for (const token of tokens) {
    if (token.nesting === 1) {
      open.push({ token, siblings: nodes });
      nodes = [];
    } else if (token.nesting === 0) {
      const inLink = open.some((each) => each.token.tag === "a");
      nodes.push(inLink && token.type === "image" ? token.content || "Image" : leaf(token));
    } else {
      const parent = open.pop();
      parent?.siblings.push(element(parent.token, nodes));
      nodes = parent?.siblings ?? nodes;
    }
  }
  return nodes;
}

function element(token: Token, children: ComponentChild[]): ComponentChild {
  const attribute = (name: string) => String(token.attrGet(name) ?? "");
  if (token.hidden) return children;
  if (token.type === "heading_open") {
    // Below the screen's own headings.
    return h(token.tag < "h3" ? "h3" : "h4", null, children);
  }
  switch (token.tag) {
    case "a":
      return <Link href={attribute("href")}>{children}</Link>;
    case "ol":
      return <ol start={Number(attribute("start") || 1)}>{children}</ol>;
    case "th":
    case "td":
      return h(token.tag, { class: attribute("style").split(":")[1] }, children);
    case "table":
      return (
        <Scroller class="table">
          <table>{children}</table>
        </Scroller>
      );
    default:
      return h(token.tag, null, children);
  }
}

function leaf(token: Token): ComponentChild {
  switch (token.type) {
    case "inline":
      return render(token.children ?? []);
    case "fence":
    case "code_block":
      return <Code text={token.content.trimEnd()} language={token.info.trim().split(" ")[0]} />;
    case "code_inline":
      return <code>{token.content}</code>;
    case "image":
      return <RemoteImage url={String(token.attrGet("src"))} alt={token.content} />;
    case "softbreak":
    case "hardbreak":
      return <br />;
    case "hr":
      return <hr />;
    default:
      return token.content;
  }
}
