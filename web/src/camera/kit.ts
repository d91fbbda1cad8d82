// What the owner has set up for the camera. Each list is read whole, since it also fills menus.

import { api, data, type Schemas } from "../api/client";
import { type Page, Resource } from "../api/resource";

export type Instrument = NonNullable<Schemas["CameraState"]["instrument"]>;
export type Procedure = Schemas["Procedure"];

function whole<T>(read: (query: { cursor?: string; limit: number }) => Promise<Page<T>>) {
  return new Resource(async () => {
    const all: T[] = [];
    let cursor: string | undefined;
    do {
      const { items, next } = await read({ cursor, limit: 1000 });
      all.push(...items);
      cursor = next ?? undefined;
    } while (cursor);
    return all;
  });
}

export const instruments = whole((query) =>
  data(api.GET("/api/instruments", { params: { query } })),
);
export const procedures = whole((query) => data(api.GET("/api/procedures", { params: { query } })));

export const instrumentOptions = (): [string, string][] => [
  ["", "None"],
  ...(instruments.value.value ?? []).map(({ id, name }): [string, string] => [id, name]),
];
