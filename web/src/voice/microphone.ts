/** It asks for no permission, and opens nothing. */
export async function hasMicrophone(): Promise<boolean> {
  const devices = await navigator.mediaDevices?.enumerateDevices().catch(() => []);
  return devices?.some((each) => each.kind === "audioinput") ?? false;
}

export function openMicrophone(): Promise<MediaStream> {
  const audio = { echoCancellation: true, noiseSuppression: true, autoGainControl: true };
  return navigator.mediaDevices.getUserMedia({ audio });
}

export function closeMicrophone(stream: MediaStream | undefined) {
  for (const track of stream?.getTracks() ?? []) track.stop();
}
