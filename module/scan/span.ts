/** A secret's place in a text, from `start` up to but not including `end`. */
export interface Span {
  /** Such as "GitHub personal access token". */
  readonly kind: string;
  readonly start: number;
  readonly end: number;
}

/** The span of a group in a match of a pattern with the `d` flag. */
export function groupSpan(kind: string, match: RegExpExecArray, group: number): Span {
  const [start, end] = match.indices![group]!;
  return { kind, start, end };
}
