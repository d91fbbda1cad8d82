import MarkdownIt, { type Token } from "markdown-it";
import { withoutHandles } from "../files/handles";

export type { Token };

// HTML is off, so tags stay text. Only these schemes make a link.
const parser = new MarkdownIt({ html: false, linkify: true, breaks: true });
parser.validateLink = (url) =>
  /^(https?:\/\/|mailto:|tel:|\/api\/files\/\d+$|#\/changes\/[\da-f-]{36}$)/i.test(url);
// Else a file name such as main.py would link to Paraguay.
parser.linkify.set({ fuzzyLink: false });

export const parse = (text: string): Token[] => parser.parse(withoutHandles(text), {});

const inlineOf = (text: string) => parse(text).flatMap((token) => token.children ?? []);

export function webLinksIn(text: string): string[] {
  const links = inlineOf(text).map((token) => String(token.attrGet("href") ?? ""));
  return [...new Set(links.filter((link) => /^http/i.test(link)))];
}

/** Without its markup, for a screen reader. */
export function wordsOf(text: string): string {
  const blocks = parse(text).map((block) => block.children ?? []);
  return blocks.map((parts) => parts.map((part) => part.content || " ").join("")).join(" ");
}

/** A text that is not Markdown, as its plain runs and its links. */
export function linkified(text: string): { text: string; url?: string }[] {
  const runs: { text: string; url?: string }[] = [];
  let end = 0;
  for (const link of parser.linkify.match(text) ?? []) {
    if (!parser.validateLink(link.url)) continue;
    runs.push({ text: text.slice(end, link.index) }, { text: link.raw, url: link.url });
    end = link.lastIndex;
  }
  return [...runs, { text: text.slice(end) }];
}

export function hostOf(url: string): string {
  try {
    return new URL(url).host;
  } catch {
    return url;
  }
}
