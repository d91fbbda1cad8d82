import { useLoading } from "../api/resource";
import { keep, recall } from "../storage";
import { autonomy } from "./state";

const KEY = "autonomy-offered";

export function noteOffered() {
  keep(KEY, true);
}

/** For an owner who had no first run, because a model was set up beforehand. */
export const Offer = () => (recall(KEY) ? null : <OfferIfOff />);

function OfferIfOff() {
  useLoading(autonomy);
  const state = autonomy.value.value;
  if (!state || state.on || state.locked) return null;
  return (
    <p class="muted offer">
      I do only what you ask, unless you <a href="#/autonomy">let me act on my own</a>.
    </p>
  );
}
