import { RotateCcw, X } from "lucide-preact";
import { useEffect, useRef } from "preact/hooks";
import { reachable } from "../api/client";
import { Button } from "../ui/Button";
import { factsOf, isPicture } from "./kinds";
import { Thumbnail } from "./Picture";
import { shelved } from "./shelf";
import { remove, retry, type Upload, underWay } from "./uploads";

const SKETCH_WIDTH = 120;

export function UploadChips({ uploads }: { uploads: Upload[] }) {
  if (!uploads.length) return null;
  return (
    <ul class="uploads" aria-label="Attachments">
      {uploads.map((upload) => (
        <Chip key={upload.id} upload={upload} />
      ))}
    </ul>
  );
}

function Chip({ upload }: { upload: Upload }) {
  const { id, name, stored, error } = upload;
  const share = underWay.value?.id === id ? underWay.value.share : undefined;
  const waiting = reachable.value ? "Waiting" : "Waiting for Iriis";
  const state = share === undefined ? waiting : `Uploading, ${Math.floor(share * 100)}%`;
  return (
    <li class={`upload ${error ? "bad" : ""}`}>
      <Thumbnail file={stored ?? upload} stored={stored}>
        {isPicture(upload) && <Sketch id={id} />}
      </Thumbnail>
      <span class="file-text">
        <bdi title={name}>{name}</bdi>
        {error ? (
          <small role="alert">{error}</small>
        ) : (
          <small>{stored ? factsOf(stored) : state}</small>
        )}
      </span>
      {error && <Button icon={RotateCcw} label={`Retry ${name}`} onClick={() => retry(upload)} />}
      <Button icon={X} label={`Remove ${name}`} onClick={() => remove(upload)} />
      {!stored && !error && <progress aria-label={`Uploading ${name}`} value={share ?? 0} />}
    </li>
  );
}

/** A picture that the server has yet to get. The content security policy allows no blob: address. */
function Sketch({ id }: { id: string }) {
  const canvas = useRef<HTMLCanvasElement>(null);
  useEffect(() => {
    async function draw() {
      const content = await shelved(id);
      const bitmap = content && (await createImageBitmap(content, { resizeWidth: SKETCH_WIDTH }));
      if (!bitmap || !canvas.current) return;
      Object.assign(canvas.current, { width: bitmap.width, height: bitmap.height });
      canvas.current.getContext("2d")?.drawImage(bitmap, 0, 0);
    }
    draw().catch(() => {}); // The icon stays.
  }, [id]);
  return <canvas ref={canvas} />;
}
