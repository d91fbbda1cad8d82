import {
  File,
  FileSpreadsheet,
  FileText,
  Film,
  Image,
  type LucideIcon,
  Music,
  Presentation,
} from "lucide-preact";
import type { Schemas } from "../api/client";
import { bytes } from "../format";

export type StoredFile = Schemas["MessageFile"];
type Described = Pick<StoredFile, "name" | "media_type" | "size">;

const KINDS: [RegExp, string, LucideIcon][] = [
  [/^image\//, "Picture", Image],
  [/^audio\//, "Audio", Music],
  [/^video\//, "Video", Film],
  [/pdf$/, "PDF", FileText],
  [/spreadsheet|excel|csv|separated/, "Spreadsheet", FileSpreadsheet],
  [/presentation|powerpoint/, "Slides", Presentation],
  [/word|opendocument|rtf/, "Document", FileText],
  [/html/, "Web page", FileText],
  [/^text\/|json/, "Text", FileText],
];

const kindOf = (file: Described) => KINDS.find(([type]) => type.test(file.media_type));

export const iconOf = (file: Described) => kindOf(file)?.[2] ?? File;

export function factsOf(file: Described): string {
  const kind = kindOf(file)?.[1] ?? file.name.match(/\.(\w{1,5})$/)?.[1]?.toUpperCase() ?? "File";
  return `${kind} · ${bytes(file.size)}`;
}

export const isPicture = (file: Described) => file.media_type.startsWith("image/");

/** Others would only be downloaded. */
export const opensInBrowser = (file: Described) =>
  /^(audio|video)\/|^(text\/plain|application\/(pdf|json))$/.test(file.media_type);

export const downloadOf = (file: StoredFile) => `${file.url}?download=1`;

/** Addresses to try in turn. The server's JPEG is lighter, but is still and has no transparency. */
export function picturesOf(file: StoredFile, heavy = 2_000_000): string[] {
  const converted = `${file.url}/picture`;
  const isNative = /^image\/(png|jpeg|gif|webp|avif|svg)/.test(file.media_type);
  const suits = file.size < heavy || /gif|svg/.test(file.media_type);
  return isNative && suits ? [file.url, converted] : [converted, file.url];
}
