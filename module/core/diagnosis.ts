/** One thing that `harness doctor` looked at. Only a failure changes its exit code. */
export type Diagnosis =
  | { readonly state: "ok"; readonly subject: string }
  | { readonly state: "warning" | "failed"; readonly subject: string; readonly remedy: string };

export function ok(subject: string): Diagnosis {
  return { state: "ok", subject };
}

export function warning(subject: string, remedy: string): Diagnosis {
  return { state: "warning", subject, remedy };
}

export function failed(subject: string, remedy: string): Diagnosis {
  return { state: "failed", subject, remedy };
}

export const RUN_SETUP = "Run `npx -y deno task setup` in a clone of Harness.";
