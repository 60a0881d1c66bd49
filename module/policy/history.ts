// Every text that has been wholly in force in a clone. One that comes back, as with another branch, needs no new trust.
import type { MarkerKind } from "../marker/marker.ts";
import type { Store } from "../marker/store.ts";

/** The text that was in force last comes first. "" stands for no file. */
const HISTORY: MarkerKind<readonly string[]> = { name: "trust-history", permanent: true };
const MOST_TEXTS = 100;

export function trustedTexts(store: Store): readonly string[] {
  return store.read(HISTORY, "clone")?.data ?? [];
}

/** `texts` start with the newest. */
export function rememberTrusted(store: Store, texts: readonly (string | undefined)[]): void {
  store.update(HISTORY, "clone", (old) => {
    const data = [...new Set([...texts.filter((text) => text !== undefined), ...old?.data ?? []])].slice(0, MOST_TEXTS);
    return data.length > 0 ? { data } : undefined;
  });
}
