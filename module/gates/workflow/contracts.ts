import { CONTRACTS, readReport as read } from "../../review/contracts.ts";
import type { Contract, Parsed } from "../../review/contracts.ts";
import { type Severity, verdictOf } from "../../review/findings.ts";

export function contractText(contract: Contract): string {
  return CONTRACTS[contract].instructions;
}

export function readReport(contract: Contract, report: string, level?: Severity): Parsed {
  const parsed = read(contract, report);
  return parsed.kind === "valid"
    ? { ...parsed, value: { ...parsed.value, ...verdictOf(parsed.value, level) } }
    : parsed;
}
