import { useSignal } from "@preact/signals";
import { Download, FileX, X } from "lucide-preact";
import type { ComponentChildren } from "preact";
import { Button } from "../ui/Button";
import { Modal } from "../ui/dialogs";
import { handlesIn } from "./handles";
import {
  downloadOf,
  factsOf,
  isPicture,
  opensInBrowser,
  picturesOf,
  type StoredFile,
} from "./kinds";
import { Picture, Thumbnail } from "./Picture";

/** A message's files. Any other that its saved text names has been deleted. */
export function Files({ files, savedText = "" }: { files: StoredFile[]; savedText?: string }) {
  const deleted = handlesIn(savedText).filter(({ id }) => !files.some((each) => each.id === id));
  const [pictures, others] = [files.filter(isPicture), files.filter((each) => !isPicture(each))];
  return (
    <>
      {pictures.length > 0 && (
        <ul class="files" aria-label="Pictures">
          {pictures.map((file) => (
            <Framed key={file.id} file={file} />
          ))}
        </ul>
      )}
      {others.length + deleted.length > 0 && (
        <ul class="files" aria-label="Files">
          {others.map((file) => (
            <Card key={file.id} file={file} />
          ))}
          {deleted.map(({ id, name }) => (
            <li key={id} class="file deleted">
              <FileX aria-hidden />
              <span>{name ? <bdi>{name}</bdi> : "A file"} was deleted.</span>
            </li>
          ))}
        </ul>
      )}
    </>
  );
}

/** The frame has its size before the picture comes, so nothing moves. */
function Framed({ file }: { file: StoredFile }) {
  const isOpen = useSignal(false);
  return (
    <li class="framed">
      <button type="button" title={file.name} onClick={() => (isOpen.value = true)}>
        <Picture sources={picturesOf(file)} alt={file.name}>
          <Unshown file={file} />
        </Picture>
      </button>
      {isOpen.value && <Viewer file={file} onClose={() => (isOpen.value = false)} />}
    </li>
  );
}

const Unshown = ({ file }: { file: StoredFile }) => (
  <span class="muted">
    <bdi>{file.name}</bdi> cannot be shown.
  </span>
);

function Viewer({ file, onClose }: { file: StoredFile; onClose: () => void }) {
  const isZoomed = useSignal(false);
  return (
    <Modal label={file.name} class="viewer" onClose={onClose}>
      <header>
        <strong dir="auto">{file.name}</strong>
        <DownloadLink file={file} />
        <Button icon={X} label="Close" onClick={onClose} />
      </header>
      <div class="viewed">
        <button
          type="button"
          aria-label="Full size"
          aria-pressed={isZoomed.value}
          onClick={() => (isZoomed.value = !isZoomed.value)}
        >
          <Picture sources={picturesOf(file, Number.POSITIVE_INFINITY)} alt={file.name}>
            <Unshown file={file} />
          </Picture>
        </button>
      </div>
    </Modal>
  );
}

function Card({ file }: { file: StoredFile }) {
  const hasFailed = useSignal(false);
  const kind = file.media_type.split("/")[0];
  const Player = (kind === "audio" || kind === "video") && kind;
  return (
    <li class="file">
      {Player &&
        (hasFailed.value ? (
          <p class={`player ${kind} muted`}>This browser cannot play it. Download it instead.</p>
        ) : (
          <Player
            class={`player ${kind}`}
            controls
            preload="metadata"
            playsInline
            src={file.url}
            aria-label={file.name}
            onError={() => (hasFailed.value = true)}
          />
        ))}
      <FileRow file={file} />
    </li>
  );
}

interface RowProps {
  file: StoredFile;
  note?: string;
  children?: ComponentChildren;
}

export function FileRow({ file, note, children }: RowProps) {
  const isOpen = useSignal(false);
  function view(event: Event) {
    event.preventDefault();
    isOpen.value = true;
  }
  return (
    <div class="file-row">
      <a
        href={opensInBrowser(file) ? file.url : downloadOf(file)}
        target={opensInBrowser(file) ? "_blank" : undefined}
        download={opensInBrowser(file) ? undefined : ""}
        rel="noreferrer"
        title={`Open ${file.name}`}
        onClick={isPicture(file) ? view : undefined}
      >
        <Thumbnail file={file} stored={file} />
        <span class="file-text">
          <bdi>{file.name}</bdi>
          <small>{note ? `${factsOf(file)} · ${note}` : factsOf(file)}</small>
        </span>
      </a>
      <DownloadLink file={file} />
      {children}
      {isOpen.value && <Viewer file={file} onClose={() => (isOpen.value = false)} />}
    </div>
  );
}

function DownloadLink({ file }: { file: StoredFile }) {
  const label = `Download ${file.name}`;
  return (
    <a class="button quiet icon-only" href={downloadOf(file)} download aria-label={label}>
      <Download aria-hidden />
    </a>
  );
}
