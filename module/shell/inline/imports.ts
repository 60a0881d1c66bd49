import type { Language } from "./tokens.ts";
import type { Value } from "./values.ts";

/** Python's `import a as b` and `from a import b as c`, and the names that JavaScript takes from a module. */
export function bindImports(variables: Map<string, Value>, source: string, language: Language): void {
  const lists = language === "python"
    ? source.matchAll(/\b(?:from +(?<module>[\w.]+) +)?import +\(?(?<names>[\w*., ]+)/g)
    : source.matchAll(
      /\b(?:import|const|let|var) ?(?:\* as |\{)?(?<names>[\w\s,:$]{1,200})\}? ?(?:from|=\s*(?:require|await import)\()\s*["'](?:node:)?(?<module>[\w/-]+)/g,
    );
  for (const { 0: whole, groups } of lists) {
    for (const entry of groups?.names.replace("*", "system,popen,remove,run,call,Popen").split(",") ?? []) {
      const [name, alias = name] = entry.trim().split(/\s+as\s+|\s*:\s*/);
      const isModule = language !== "python" && !whole.includes("{");
      variables.set(alias, { name: [groups?.module, isModule ? "" : name].filter(Boolean).join(".") });
    }
  }
}
