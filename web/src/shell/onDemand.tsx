import type { ComponentType } from "preact";
import { Resource, useLoading } from "../api/resource";
import { Button } from "../ui/Button";
import { Notice, Skeleton } from "../ui/States";
import { Page, Screen } from "./Screen";

/** A screen whose code is fetched when it is first opened. */
export function onDemand(title: string, load: () => Promise<ComponentType>): ComponentType {
  const code = new Resource(load);
  return function OnDemand() {
    useLoading(code);
    const View = code.value.value;
    if (View) return <View />;
    // A browser remembers an import that failed, and an upgrade renames the file.
    const reload = <Button onClick={() => location.reload()}>Reload</Button>;
    return (
      <Screen title={title}>
        <Page>
          {code.error.value ? (
            <Notice tone="bad" action={reload}>
              This screen could not be loaded. Check your connection, and reload.
            </Notice>
          ) : (
            <Skeleton />
          )}
        </Page>
      </Screen>
    );
  };
}
