import { Image, ImageOff } from "lucide-preact";
import { useState } from "preact/hooks";
import { Button } from "../ui/Button";
import { hostOf } from "./parse";

export const proxied = (url: string) => `/api/remote-image?url=${encodeURIComponent(url)}`;

/** Merely loading an address that a model wrote could tell its host something, so this asks. */
export function RemoteImage({ url, alt }: { url: string; alt: string }) {
  const [wanted, setWanted] = useState("");
  const [failed, setFailed] = useState(false);
  const isOurs = url.startsWith("/");
  if (!failed && (isOurs || wanted === url)) {
    return <img src={isOurs ? url : proxied(url)} alt={alt} onError={() => setFailed(true)} />;
  }
  function load() {
    setFailed(false);
    setWanted(url);
  }
  return (
    <Button class="chip" icon={failed ? ImageOff : Image} onClick={load}>
      {failed ? "The image did not load. Try again" : `Load image from ${hostOf(url)}`}
    </Button>
  );
}
