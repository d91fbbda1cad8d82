import { TabbedScreen } from "../shell/Screen";
import { Devices } from "./Devices";
import { Files } from "./Files";
import { General } from "./General";
import { Models } from "./Models";
import { Notifications } from "./Notifications";
import { Tools } from "./Tools";

export const Settings = () => (
  <TabbedScreen
    title="Settings"
    pages={{ General, Models, Tools, Devices, Notifications, Files }}
  />
);
