// Holds each chosen file on the device until the server has it. As in storage.ts, nothing throws.

const DATABASE = "iriis";
const STORE = "files";

const inMemory = new Map<string, Blob>();

function transact<T>(work: (store: IDBObjectStore) => IDBRequest<T>): Promise<T | undefined> {
  return new Promise<T>((resolve, reject) => {
    const opening = indexedDB.open(DATABASE);
    opening.onupgradeneeded = () => opening.result.createObjectStore(STORE);
    opening.onerror = reject;
    opening.onsuccess = () => {
      try {
        const transaction = opening.result.transaction(STORE, "readwrite");
        const request = work(transaction.objectStore(STORE));
        transaction.oncomplete = () => resolve(request.result);
        transaction.onabort = reject;
      } catch (error) {
        reject(error);
      }
      opening.result.close();
    };
  }).catch(() => undefined);
}

/** False if it will not outlast this page. */
export async function shelve(id: string, content: Blob): Promise<boolean> {
  inMemory.set(id, content);
  return (await transact((store) => store.put(content, id))) !== undefined;
}

export async function shelved(id: string): Promise<Blob | undefined> {
  return inMemory.get(id) ?? transact<Blob>((store) => store.get(id));
}

export function unshelve(id: string) {
  inMemory.delete(id);
  void transact((store) => store.delete(id));
}

export const clearShelf = () => transact((store) => store.clear());
