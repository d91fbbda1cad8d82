import { signal, useSignalEffect } from "@preact/signals";
import { useMemo } from "preact/hooks";
import { api, data } from "../api/client";
import { PagedResource, Resource } from "../api/resource";
import { counts, type Item, type Kind } from "./kinds";

// One change can touch many items, so everything on the screen is read again after each.
const changes = signal(0);

export function changing<T>(work: Promise<T>): Promise<T> {
  return work.finally(() => {
    changes.value++;
    void counts.load();
  });
}

function useFresh<R extends { load: () => Promise<void> }>(make: () => R): R {
  const resource = useMemo(make, []);
  useSignalEffect(() => {
    changes.value;
    void resource.load();
  });
  return resource;
}

export interface Filter {
  q?: string;
  kind?: Kind[];
  state?: Item["state"];
}

/** The filter is read once: give the component a key that changes with it. */
export const useItems = (filter: Filter) =>
  useFresh(
    () =>
      new PagedResource((page) =>
        data(api.GET("/api/memory", { params: { query: { ...page, ...filter } } })),
      ),
  );

const at = (id: number) => ({ params: { path: { id } } });

export const useDetail = (id: number) =>
  useFresh(() => new Resource(() => data(api.GET("/api/memory/{id}", at(id)))));

export const add = (text: string, kind: Kind) =>
  changing(api.POST("/api/memory", { body: { text, kind, importance: 7 } }));

export const edit = (id: number, text: string, kind: Kind) =>
  changing(api.PATCH("/api/memory/{id}", { ...at(id), body: { text, kind } }));

export const accept = (id: number) => changing(api.POST("/api/memory/{id}/accept", at(id)));

export const erase = (id: number) => changing(api.DELETE("/api/memory/{id}", at(id)));
