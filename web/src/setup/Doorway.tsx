import type { ComponentChildren } from "preact";

/** The frame of the screens that come before the app proper. */
export function Doorway({ title, children }: { title: string; children: ComponentChildren }) {
  return (
    <main class="doorway">
      <div class="stack">
        <img src="/icon.svg" alt="" width={48} height={48} />
        <h1>{title}</h1>
        {children}
      </div>
    </main>
  );
}
