import "../styles/activity.css";
import { TabbedScreen } from "../shell/Screen";
import { Errors } from "./Errors";
import { Experts } from "./Experts";
import { Flows } from "./Flows";
import { Ledger } from "./Ledger";
import { Models } from "./Models";
import { Wakes } from "./Wakes";

export const Activity = () => (
  <TabbedScreen
    title="Activity"
    pages={{ Ledger, Experts, Flows, Errors, Models, Wakes }}
    titles={{ Wakes: "Voice" }}
  />
);
