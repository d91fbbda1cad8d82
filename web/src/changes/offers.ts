import { api, data, type Schemas } from "../api/client";
import { PagedResource } from "../api/resource";
import type { Status } from "../ui/States";

export type Offer = Schemas["Offer"];

export const offers = new PagedResource((query) =>
  data(api.GET("/api/changes", { params: { query } })),
);

export const STATUSES: Record<Offer["status"], Status> = {
  waiting: ["warn", "To review"],
  applying: ["plain", "Applying"],
  applied: ["good", "Applied"],
  rejected: ["plain", "Rejected"],
  replaced: ["plain", "Replaced"],
  stale: ["bad", "Out of date"],
  failed: ["bad", "Failed"],
};
