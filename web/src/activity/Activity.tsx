import { TabbedScreen } from "../shell/Screen";
import { Errors } from "./Errors";
import { Ledger } from "./Ledger";
import { Models } from "./Models";
import { Wakes } from "./Wakes";

export const Activity = () => (
  <TabbedScreen title="Activity" pages={{ Ledger, Errors, Models, Wakes }} />
);
