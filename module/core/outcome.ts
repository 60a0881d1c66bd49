/** The third outcome, beside passed and rejected. */
export interface CouldNotRun {
  readonly kind: "could-not-run";
  /** A clause, without its full stop. */
  readonly cause: string;
  /** Whole sentences. */
  readonly remedy: string;
}

export function couldNotRun(cause: string, remedy: string): CouldNotRun {
  return { kind: "could-not-run", cause, remedy };
}
