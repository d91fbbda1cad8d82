import { useSignal } from "@preact/signals";
import { ApiError, api, messageOf } from "../api/client";
import { transfer } from "../files/transfer";
import { LARGEST } from "../files/uploads";
import { bytes } from "../format";
import { Notice } from "../ui/States";

/** `onStored` is given the stored file. If the server refuses it there, it is deleted again. */
export function useUpload(onStored: (file: number) => Promise<unknown>) {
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

  async function onChoose([file]: [File, ...File[]]) {
    problem.value = "";
    share.value = 0;
    await store(file).catch((error) => (problem.value = messageOf(error)));
    share.value = undefined;
  }

  const status = (
    <>
      {share.value !== undefined && <progress aria-label="Upload" value={share.value} />}
      {problem.value && <Notice tone="bad">{problem.value}</Notice>}
    </>
  );
  return { button: { busy: share.value !== undefined, onChoose }, status };
}
