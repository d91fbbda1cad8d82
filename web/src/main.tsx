import "./styles/base.css";
import "./styles/buttons.css";
import "./styles/states.css";
import "./styles/layout.css";
import "./styles/forms.css";
import "./styles/dialogs.css";
import "./styles/shell.css";
import "./styles/chat.css";
import "./styles/files.css";
import "./styles/markdown.css";
import "./styles/memory.css";
import "./styles/schedule.css";
import "./styles/autonomy.css";
import "./styles/calls.css";
import "./styles/voice.css";
import "./styles/changes.css";
import { render } from "preact";
import { followNotifications } from "./notifications/opening";
import { App } from "./shell/App";
import { followTheme } from "./shell/theme";

followTheme();
followNotifications();
render(<App />, document.getElementById("app") as HTMLElement);

// Missing on a page that is not secure. The app then works, but does not open offline.
navigator.serviceWorker?.register("/sw.js").catch(() => {});
