import { useSignal } from "@preact/signals";
import type { LucideIcon } from "lucide-preact";
import { useRef } from "preact/hooks";
import { ApiError, api, messageOf } from "../api/client";
import { transfer } from "../files/transfer";
import { LARGEST } from "../files/uploads";
import { bytes } from "../format";
import { Button } from "../ui/Button";
import { Notice } from "../ui/States";

interface Props {
  icon: LucideIcon;
  accept?: string;
  /** Given the stored file. If the server refuses it here, the file is deleted again. */
  onStored: (file: number) => Promise<unknown>;
  children: string;
}

export function Upload({ icon, accept, onStored, children }: Props) {
  const picker = useRef<HTMLInputElement>(null);
  const share = useSignal<number | undefined>(undefined);
  const problem = useSignal("");

  async function store(file: File) {
    if (file.size > LARGEST) throw new ApiError(`A file can have up to ${bytes(LARGEST)}.`, 413);
    const onProgress = (sent: number) => (share.value = sent);
    const { id } = await transfer(file, file.name, {
      signal: new AbortController().signal,
      onProgress,
    });
    await onStored(id).catch(async (error) => {
      const isRefused = error instanceof ApiError && !error.passes;
      if (isRefused) await api.DELETE("/api/files/{id}", { params: { path: { id } } });
      throw error;
    });
  }

  async function take(input: HTMLInputElement) {
    const file = input.files?.[0];
    input.value = "";
    if (!file) return;
    problem.value = "";
    share.value = 0;
    await store(file).catch((error) => (problem.value = messageOf(error)));
    share.value = undefined;
  }

  return (
    <>
      <Button icon={icon} busy={share.value !== undefined} onClick={() => picker.current?.click()}>
        {children}
      </Button>
      <input
        ref={picker}
        type="file"
        accept={accept}
        hidden
        onChange={(e) => take(e.currentTarget)}
      />
      {share.value !== undefined && <progress aria-label="Upload" value={share.value} />}
      {problem.value && <Notice tone="bad">{problem.value}</Notice>}
    </>
  );
}
