import { signal } from "@preact/signals";
import { useEffect, useMemo } from "preact/hooks";
import { messageOf } from "./client";
import { inTurn, poll } from "./waiting";

/** Something read from the API. Its last value stays while it loads again, or fails to. */
export class Resource<T> {
  readonly value = signal<T | undefined>(undefined);
  readonly error = signal("");

  constructor(private readonly read: () => Promise<T>) {}

  readonly load = inTurn(async () => {
    try {
      this.value.value = await this.read();
      this.error.value = "";
    } catch (error) {
      this.error.value = messageOf(error);
    }
  });
}

export interface Page<T> {
  items: T[];
  next?: string | null;
}

const PAGE = 50;
const LARGEST_PAGE = 1000;

/** A list that grows by pages. Loading it again reads as far as it had grown. */
export class PagedResource<T> extends Resource<Page<T>> {
  readonly more: () => Promise<void>;

  constructor(read: (query: { cursor?: string; limit: number }) => Promise<Page<T>>) {
    let wanted = PAGE;
    super(async () => {
      const list: Page<T> = { items: [] };
      do {
        const limit = Math.min(wanted - list.items.length, LARGEST_PAGE);
        const page = await read({ cursor: list.next ?? undefined, limit });
        list.items.push(...page.items);
        list.next = page.next;
      } while (list.next && list.items.length < wanted);
      return list;
    });
    this.more = () => {
      wanted += PAGE;
      return this.load();
    };
  }
}

/** Loads while the component is shown: once, or every `everyMs`. */
export function useLoading(resource: { load: () => Promise<void> }, everyMs?: number) {
  useEffect(() => {
    if (everyMs) return poll(resource.load, everyMs);
    void resource.load();
  }, [resource, everyMs]);
}

export function useResource<T>(read: () => Promise<T>, everyMs?: number): Resource<T> {
  const resource = useMemo(() => new Resource(read), []);
  useLoading(resource, everyMs);
  return resource;
}

export function usePages<T>(
  read: ConstructorParameters<typeof PagedResource<T>>[0],
  everyMs?: number,
): PagedResource<T> {
  const resource = useMemo(() => new PagedResource(read), []);
  useLoading(resource, everyMs);
  return resource;
}
