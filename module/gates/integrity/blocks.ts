const ANNOTATION = /^\s*(?:@|#\[)/;

/** The blocks of a file, told by their indentation, which serves every language and survives bad syntax. */
export class Blocks {
  /** For each line its indentation, or -1 when it is blank. */
  readonly #depths: readonly number[];

  readonly #parents: number[] = [];
  readonly #declarations: number[];

  constructor(readonly code: readonly string[]) {
    const depths = this.#depths = code.map((line) => line.search(/\S/));
    const open: number[] = [];
    for (const [at, line] of code.entries()) {
      // A bracket at the start of a line carries on the statement above it.
      const starts = depths[at] >= 0 && !/^\s*[){]/.test(line);
      while (starts && open.length > 0 && depths[open.at(-1)!] >= depths[at]) open.pop();
      this.#parents[at] = open.at(-1) ?? -1;
      if (starts) open.push(at);
    }
    this.#declarations = code.map((_, at) => at);
    for (let at = code.length - 2; at >= 0; at--) {
      const next = depths[at] < 0 ? at + 1 : this.#isAnnotation(at) ? this.end(at) + 1 : at;
      this.#declarations[at] = this.#declarations[next] ?? at;
    }
  }

  /** The last line of the block or statement that starts at `first`. */
  end(first: number): number {
    let last = first;
    for (let at = first + 1; at < this.code.length; at++) {
      const deeper = this.#depths[at] - this.#depths[first];
      if (this.#depths[at] < 0) continue;
      if (deeper < 0 || deeper === 0 && !/^\s*(?:[)\]{}]|(?:end|rescue|ensure)\b)/.test(this.code[at])) {
        // Go's labels stand to the left of their block.
        if (!/^\w+:$/.test(this.code[at]) || /^(?:else|try|finally)/.test(this.code[at])) break;
      }
      last = at;
    }
    return last;
  }

  /** The line that opens the block around `at`, or -1. */
  parent(at: number): number {
    return this.#parents[at] ?? -1;
  }

  /** The declaration to which the annotation at `at` belongs, or `at` itself for any other line. */
  annotated(at: number): number {
    return this.#declarations[at];
  }

  /** The first of the annotations above the declaration at `head`. */
  annotatedFrom(head: number): number {
    let first = head;
    for (let at = head - 1; at >= 0; at--) {
      if (this.#depths[at] < 0 || this.#depths[at] > this.#depths[head] || /^\s*[)\]]/.test(this.code[at])) continue;
      if (!this.#isAnnotation(at)) break;
      first = at;
    }
    return first;
  }

  #isAnnotation(at: number): boolean {
    return ANNOTATION.test(this.code[at]) && !/\b(?:fn|void|class|mod) \w/.test(this.code[at]);
  }
}
