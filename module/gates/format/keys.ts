import * as v from "valibot";
import { anyChange, fields, items, union } from "../../policy/changes.ts";
import { fileErrors, type KeysOf } from "../../policy/keys.ts";
import { about, includedFiles, mapping, text } from "../../policy/schema.ts";

declare module "../../policy/policy.ts" {
  interface Policy {
    readonly format: Formatter[];
  }
}

export type Formatter = v.InferOutput<typeof formatter>;

const formatter = mapping({
  files: about("The files that it formats", includedFiles),
  run: about("A shell command; {files} expands to the edited files, quoted", text),
});

export const KEYS: KeysOf<"format"> = {
  format: {
    schema: about("Formatters that run after each edit", v.nullish(v.array(formatter), [])),
    errors: (formatters) => formatters.flatMap(({ files }, index) => fileErrors(files, [index, "files"])),
    needsTrust: items<Formatter>({
      nameOf: ({ run }) => `"${run}"`,
      changed: fields({ files: anyChange, run: anyChange }),
      dropped: ({ run }) => `drops the formatter: ${run}`,
      added: ({ run }) => [`runs as a formatter: ${run}`],
    }),
    underOrganisation: union,
  },
};
