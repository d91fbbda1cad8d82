import { api, data, type Schemas } from "../api/client";
import { Resource } from "../api/resource";

export type State = Schemas["Autonomy"];

export const autonomy = new Resource(() => data(api.GET("/api/autonomy")));

export async function changeAutonomy(body: Schemas["BoundsChange"]) {
  await api.PATCH("/api/autonomy", { body });
  await autonomy.load();
}
