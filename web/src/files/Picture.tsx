import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { iconOf, isPicture, picturesOf, type StoredFile } from "./kinds";

interface Props {
  sources: string[];
  alt: string;
  /** Shown if none of them loads. */
  children?: ComponentChildren;
}

export function Picture({ sources, alt, children }: Props) {
  const [failures, setFailures] = useState(0);
  const src = sources[failures];
  if (!src) return <>{children}</>;
  return <img loading="lazy" src={src} alt={alt} onError={() => setFailures(failures + 1)} />;
}

interface ThumbnailProps {
  file: Omit<StoredFile, "id" | "url">;
  stored?: StoredFile;
  children?: ComponentChildren;
}

/** Its icon, under its picture if it has one. */
export function Thumbnail({ file, stored, children }: ThumbnailProps) {
  const Icon = iconOf(file);
  return (
    <span class="thumbnail" aria-hidden>
      <Icon />
      {children}
      {stored && isPicture(stored) && <Picture sources={picturesOf(stored)} alt="" />}
    </span>
  );
}
