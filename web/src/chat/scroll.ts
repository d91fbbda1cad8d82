import { useSignal } from "@preact/signals";
import { useLayoutEffect, useRef } from "preact/hooks";

const NEAR_END = 60;

/** Follows the end while the owner is there, and holds still when earlier messages come in. */
export function useScroll(firstMessage: number | undefined, lastTyped: string | undefined) {
  const box = useRef<HTMLElement>(null);
  const atEnd = useSignal(true);
  const last = useRef({ top: 0, height: 0 });

  function note() {
    if (!box.current) return;
    const { scrollTop, scrollHeight, clientHeight } = box.current;
    // Content that grows leaves the end too, but only the owner scrolls up.
    if (scrollHeight - scrollTop - clientHeight < NEAR_END) atEnd.value = true;
    else if (scrollTop < last.current.top) atEnd.value = false;
    last.current = { top: scrollTop, height: scrollHeight };
  }

  function toEnd() {
    box.current?.scrollTo({ top: box.current.scrollHeight });
    note();
  }

  useLayoutEffect(() => {
    const element = box.current;
    if (!element?.firstElementChild) return;
    const observer = new ResizeObserver(() => (atEnd.peek() ? toEnd() : note()));
    observer.observe(element);
    observer.observe(element.firstElementChild);
    // Opening a receipt must not scroll it out of sight.
    const hold = (event: Event) => {
      if ((event.target as Element).closest("summary")) atEnd.value = false;
    };
    element.addEventListener("click", hold);
    return () => observer.disconnect();
  }, []);

  useLayoutEffect(() => {
    const { top, height } = last.current;
    if (atEnd.peek()) toEnd();
    else box.current?.scrollTo({ top: top + box.current.scrollHeight - height });
  }, [firstMessage]);

  useLayoutEffect(() => {
    if (lastTyped) toEnd();
  }, [lastTyped]);

  return { box, atEnd, note, toEnd };
}
