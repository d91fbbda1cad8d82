import { api, data, type Schemas } from "../api/client";
import { Resource } from "../api/resource";

export type Setup = Schemas["Setup"];

export const browserZone = Intl.DateTimeFormat().resolvedOptions().timeZone;

export const setup = new Resource(async () => {
  const state = await data(api.GET("/api/setup"));
  if (state.timezone_chosen) return state;
  // If the server does not know the browser's zone, the machine's stays.
  return data(api.PATCH("/api/setup", { body: { timezone: browserZone } })).catch(() => state);
});

export async function changeSetup(body: Schemas["SetupChange"]) {
  await api.PATCH("/api/setup", { body });
  await setup.load();
}
