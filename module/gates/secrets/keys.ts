import * as v from "valibot";
import { exemptions, fields } from "../../policy/changes.ts";
import type { KeysOf } from "../../policy/keys.ts";
import { about, excludedFiles, mapping } from "../../policy/schema.ts";

declare module "../../policy/policy.ts" {
  interface Policy {
    readonly secrets: v.InferOutput<typeof secrets>;
  }
}

const secrets = mapping({ allow_paths: about("Files that are not scanned", v.nullish(excludedFiles, [])) });

export const KEYS: KeysOf<"secrets"> = {
  secrets: {
    schema: about("Stops credentials in commits, pushes, pull requests and prompts", v.nullish(secrets, {})),
    needsTrust: fields({ allow_paths: exemptions((pattern) => `does not scan "${pattern}" for secrets`) }),
  },
};
