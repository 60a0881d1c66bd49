import { isLockFile } from "../core/lock_files.ts";
import { basename } from "../core/paths.ts";
import { findAssignments, findEnvEntries, isEnvFile, isTestEnvFile } from "./assignments.ts";
import { findEncoded, isKeyFile } from "./encoded.ts";
import { isInPublicConfig } from "./publishable.ts";
import type { Span } from "./span.ts";
import { findAuthorizations, findPrivateKeys, findQuerySecrets, findUrlPasswords } from "./structures.ts";
import { findTokens } from "./tokens.ts";

/** A secret in a text. It holds the place, never the value. */
export interface Finding extends Span {
  /** Counted from 1. */
  readonly line: number;
}

export interface ScanOptions {
  /** The file that the text comes from. `.env` files and lock files have rules of their own. */
  readonly path?: string;
  /** Finds values that are known to be secret, whatever they look like. */
  readonly findKnown?: (text: string) => Span[];
  /** Set for a text that was base64, so that it is not decoded again. */
  readonly isDecoded?: boolean;
}

/** The secrets in a text, in order and without overlap. The time that it takes grows in step with the text's length. */
export function scanText(text: string, options: ScanOptions = {}): Finding[] {
  const name = basename(options.path ?? "");
  if (isKeyFile(text)) {
    // Android's key for debug builds is the same everywhere.
    return name === "debug.keystore" ? [] : [{ kind: "binary private key", start: 0, end: text.length, line: 1 }];
  }
  const finders = [findPrivateKeys, findTokens, findUrlPasswords];
  // A lock file is full of hashes under any name, but a registry's password can still end up in one.
  if (!isLockFile(name)) finders.push(findAuthorizations, findAssignments, findQuerySecrets);
  if (isEnvFile(name) && !isTestEnvFile(name)) finders.push(findEnvEntries);
  if (!isLockFile(name) && !options.isDecoded) {
    finders.push((all) =>
      findEncoded(all, (decoded) => scanText(decoded, { findKnown: options.findKnown, isDecoded: true })[0]?.kind)
    );
  }
  if (options.findKnown) finders.push(options.findKnown);

  const findings: Finding[] = [];
  let covered = 0;
  let line = 1;
  let lineEnd = text.indexOf("\n");
  // The sort is stable, so of two that start together the more exact finder names the kind.
  for (const span of finders.flatMap((find) => find(text)).sort((a, b) => a.start - b.start)) {
    if (span.start < covered) continue;
    covered = span.end;
    for (; lineEnd >= 0 && lineEnd < span.start; line++) lineEnd = text.indexOf("\n", lineEnd + 1);
    if (span.kind !== "" && !isInPublicConfig(text, span)) findings.push({ ...span, line });
  }
  return findings;
}
