import { type Diagnosis, failed, ok, warning } from "../../core/diagnosis.ts";
import { run } from "../../process/run.ts";
import { hostPlace } from "../shared/places.ts";
import { readUserFile } from "../shared/user_file.ts";
import { configFile } from "./config.ts";
import { codex } from "./mod.ts";

/** Whether `codex exec` could review a change. It does not use the network. */
export async function diagnoseLogin(): Promise<Diagnosis> {
  const place = await hostPlace(codex);
  const { program } = place;
  if (!program) {
    return failed("the policy needs codex as a reviewer, and it is not on PATH", "Run `npm install -g @openai/codex`.");
  }
  if ((await run([program, "login", "status"])).code === 0) return ok("the Codex reviewer is logged in");
  const ownProvider = /^\s*model_provider\s*=\s*["'](?!openai["'])/m.test(
    readUserFile(configFile(place)) ?? "",
  );
  return ownProvider || Deno.env.has("CODEX_API_KEY")
    ? warning(
      "the Codex reviewer uses a provider or key whose login only a model call would prove",
      "Try `harness review`.",
    )
    : failed("the Codex reviewer is not logged in", "Run `codex login`.");
}
