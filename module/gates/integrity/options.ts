// Compares a tool's command-line options.
import { CEILING, FLOOR, LAX_OPTION, STRICT_OPTION, type Tool } from "./tools.ts";

interface Option {
  readonly name: string;
  /** The word after it, which may be an operand in truth. */
  readonly value: string;
}

/** One phrase for each way in which the `next` arguments ask less of `tool` than the `old`. */
export function weakenedOptions(old: readonly string[], next: readonly string[], tool: Tool): string[] {
  const [before, after] = [optionsIn(old), optionsIn(next)];
  const spelt = ({ name, value }: Option): string => `${name} ${value}`.trim();
  const isLax = ({ name, value }: Option): boolean =>
    LAX_OPTION.test(name) || [name, `${name}=${value}`].some((each) => tool.lax?.test(each)) ||
    STRICT_OPTION.test(name) && value === "false" || name === "-W" && value.startsWith("ignore");
  const isStrict = (option: Option): boolean => STRICT_OPTION.test(option.name) || STRICT_OPTION.test(spelt(option));
  const isKnown = ({ name, value }: Option): boolean =>
    before.some((each) =>
      each.name === name &&
      (each.value === value || each.value === "" && value !== "false" || /pass|quiet|zero|short/.test(name))
    );
  return [
    ...after.filter((each) => isLax(each) && !isKnown(each)).map((each) => `adds ${spelt(each)}`),
    ...before.flatMap((option) => {
      const { name, value } = option;
      const now = after.filter((each) => each.name === name);
      if (/^\d/.test(value) && (FLOOR.test(name) || CEILING.test(name))) {
        const isKept = now.some((each) =>
          FLOOR.test(name) ? +each.value >= +value : +each.value <= +value && +each.value >= 0
        );
        return isKept
          ? []
          : now.length > 0
          ? `changes ${name} from ${value} to ${now[0].value}`
          : `drops ${spelt(option)}`;
      }
      const isKept = STRICT_OPTION.test(name) ? now.length > 0 : now.some((each) => each.value === value);
      return isStrict(option) && !isKept ? `drops ${STRICT_OPTION.test(name) ? name : spelt(option)}` : [];
    }),
  ];
}

function optionsIn(args: readonly string[]): Option[] {
  return args.flatMap((arg, at) => {
    const [, name, value] = /^(--?[^=-][^=]*)(?:=(.*))?$/s.exec(arg) ?? [];
    return name ? { name, value: value ?? (/^-\D/.test(args[at + 1] ?? "") ? "" : args[at + 1] ?? "") } : [];
  });
}
