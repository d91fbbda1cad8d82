import { TabbedScreen } from "../shell/Screen";
import { Overview } from "./Overview";
import { Projects } from "./Projects";
import { Thoughts } from "./Thoughts";

export const Autonomy = () => (
  <TabbedScreen title="Autonomy" pages={{ Overview, Projects, Thoughts }} />
);
