import type { ComponentChildren } from "preact";
import { useEffect, useRef } from "preact/hooks";
import { reachable } from "../api/client";
import type { PagedResource, Resource } from "../api/resource";
import { Button } from "./Button";
import { Notice, Skeleton } from "./States";

interface Props<T> {
  from: Resource<T>;
  children: (value: T) => ComponentChildren;
}

/** The loading and error states of every screen. */
export function Loaded<T>({ from, children }: Props<T>) {
  const value = from.value.value;
  if (value !== undefined) return <>{children(value)}</>;
  if (!from.error.value) return <Skeleton />;
  return <Failed from={from} />;
}

function Failed({ from }: { from: Resource<unknown> }) {
  const isCutOff = !reachable.value;
  const wasCutOff = useRef(false);
  useEffect(() => {
    if (wasCutOff.current && !isCutOff) void from.load();
    wasCutOff.current = isCutOff;
  }, [isCutOff]);
  // The banner gives the cause, once for the whole screen.
  if (isCutOff) return <p class="muted none">This loads when Iriis is back.</p>;
  return (
    <Notice tone="bad" action={<Button onClick={from.load}>Try again</Button>}>
      {from.error.value}
    </Notice>
  );
}

interface ListProps<T> {
  from: PagedResource<T>;
  empty: ComponentChildren;
  children: (items: T[]) => ComponentChildren;
}

export function LoadedList<T>({ from, empty, children }: ListProps<T>) {
  return (
    <Loaded from={from}>
      {({ items, next }) => (
        <>
          {items.length ? children(items) : empty}
          {next && (
            <Button class="more" onClick={from.more}>
              Show more
            </Button>
          )}
        </>
      )}
    </Loaded>
  );
}
