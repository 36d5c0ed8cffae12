// What the whole page shares. The text is the one model: all else is worked out from it.

import { computed, effect, signal } from "@preact/signals";
import { call, type Greeting } from "./api";
import { parseText } from "./text/parse";

export const library = await call<Greeting>("greet");

/** Null while the gallery is shown. */
export const fileName = signal<string | null>(null);
/** Only the editor sets this. */
export const text = signal("");
export const parsed = computed(() => parseText(text.value));

/** The names of the parts that are selected, and of the one under the pointer in any view. */
export const selected = signal<string[]>([]);
export const pointed = signal<string | null>(null);

export const notice = signal<{ text: string; command?: string; failed?: boolean } | null>(null);

/** A signal that the browser keeps. A browser may refuse to, and it is then only for this visit. */
export function remembered<Value>(key: string, usual: Value) {
  const kept = signal(recall<Value>(key) ?? usual);
  effect(() => remember(key, kept.value));
  return kept;
}

/** One is shared by all tabs, and the other is this tab's. */
type Store = "localStorage" | "sessionStorage";

export function recall<Value>(key: string, store: Store = "localStorage") {
  try {
    return JSON.parse(window[store].getItem(`galvo ${key}`) ?? "null") as Value | null;
  } catch {
    return null;
  }
}

export function recallAll<Value>(prefix: string) {
  try {
    return Object.entries<string>(localStorage)
      .filter(([key]) => key.startsWith(`galvo ${prefix}`))
      .map(([, value]) => JSON.parse(value) as Value);
  } catch {
    return [];
  }
}

export function remember(key: string, value: unknown, store: Store = "localStorage") {
  try {
    // A value that there is no room for must not leave an older one in its place.
    window[store].removeItem(`galvo ${key}`);
    if (value !== null) window[store].setItem(`galvo ${key}`, JSON.stringify(value));
  } catch {
    // The server has its own copy of what matters.
  }
}

const systemTheme = matchMedia("(prefers-color-scheme: dark)");
const systemIsDark = signal(systemTheme.matches);
systemTheme.addEventListener("change", () => (systemIsDark.value = systemTheme.matches));
export const chosenDark = remembered<boolean | null>("dark", null);
export const dark = computed(() => chosenDark.value ?? systemIsDark.value);
effect(() => void (document.documentElement.dataset.theme = dark.value ? "dark" : "light"));
