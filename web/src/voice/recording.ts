import { closeMicrophone, openMicrophone } from "./microphone";

export interface Recording {
  /** The whole file, once it has been stopped or has lost its microphone. */
  file: Promise<Blob>;
  stop: () => void;
}

/** Each has its own stream, recorder and chunks, so a late chunk cannot land in the next. */
export async function record(): Promise<Recording> {
  const stream = await openMicrophone();
  try {
    const recorder = new MediaRecorder(stream);
    const chunks: Blob[] = [];
    recorder.ondataavailable = ({ data }) => chunks.push(data);
    const file = new Promise<Blob>((resolve) => {
      recorder.onstop = () => {
        closeMicrophone(stream);
        resolve(new Blob(chunks, { type: chunks[0]?.type }));
      };
    });
    recorder.start();
    return { file, stop: () => recorder.stop() };
  } catch (error) {
    closeMicrophone(stream);
    throw error;
  }
}
