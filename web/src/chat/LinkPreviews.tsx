import { useSignal } from "@preact/signals";
import { Globe } from "lucide-preact";
import { useEffect, useMemo, useRef } from "preact/hooks";
import { ApiError, api, data, type Schemas } from "../api/client";
import { Link } from "../markdown/Markdown";
import { hostOf, webLinksIn } from "../markdown/parse";
import { proxied } from "../markdown/RemoteImage";
import { Button } from "../ui/Button";
import type { Message } from "./conversation";

const MOST_PREVIEWS = 2;
const NOT_VOUCHED_FOR = 409;

// One at a time, so that slow sites cannot take all of the browser's connections.
let queue: Promise<unknown> = Promise.resolve();

export function LinkPreviews({ message }: { message: Message }) {
  const { id, text } = message;
  const links = useMemo(() => webLinksIn(text).slice(0, MOST_PREVIEWS), [text]);
  return (
    <>
      {links.map((url) => (
        <LinkPreview key={url} url={url} message={id} />
      ))}
    </>
  );
}

/** The server opens a link unasked only if the owner or a tool gave it, not just the model. */
function LinkPreview({ url, message }: { url: string; message: number }) {
  const holder = useRef<HTMLDivElement>(null);
  const found = useSignal<Schemas["LinkPreview"] | "on request" | undefined>(undefined);

  async function load(query: { url: string; message?: number }) {
    found.value = await data(api.GET("/api/link-preview", { params: { query } }));
  }

  useEffect(() => {
    const observer = new IntersectionObserver(([entry]) => {
      if (!entry?.isIntersecting) return;
      observer.disconnect();
      queue = queue
        .then(() => load({ url, message }))
        .catch((error) => {
          if (error instanceof ApiError && error.status === NOT_VOUCHED_FOR) {
            found.value = "on request";
          }
        });
    });
    if (holder.current) observer.observe(holder.current);
    return () => observer.disconnect();
  }, []);

  const page = found.value;
  if (!page) return <div ref={holder} class="no-room" />;
  if (page === "on request") {
    return (
      <Button class="chip" icon={Globe} onClick={() => load({ url })}>
        Preview {hostOf(url)}
      </Button>
    );
  }
  return (
    <Link href={url} class="preview">
      <span class="row-text">
        <small>{hostOf(page.url)}</small>
        <strong>{page.title}</strong>
        {page.description && <span class="muted">{page.description}</span>}
      </span>
      {page.image && (
        <img src={proxied(page.image)} alt="" onError={(e) => (e.currentTarget.hidden = true)} />
      )}
    </Link>
  );
}
