import { route } from "../shell/route";
import { TabbedScreen } from "../shell/Screen";
import { Calls, Reminders } from "./Calls";
import { TaskScreen } from "./TaskScreen";
import { Tasks } from "./Tasks";

export function Schedule() {
  const [, task] = /^tasks\/(.+)/.exec(route.value.rest) ?? [];
  if (task) return <TaskScreen key={task} id={task} />;
  return <TabbedScreen title="Schedule" pages={{ Reminders, Calls, Tasks }} />;
}
