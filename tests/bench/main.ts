// deno task bench [SECTION…]
//
// A section is the file `tests/bench/<section>.ts`, named in SECTIONS. It exports `bench(): Promise<Row[]>`, which sets
// up its own Sandbox, times its variants with `medians` and gives rows made with `ratio` or `figure` (all in
// measure.ts). It asserts that each variant did its job, since a hook that fails is quick too. fixtures.ts has the bare
// Deno script, the everyday commands and the large repository. The exit code is 1 when a target is missed.

import { bundle } from "../../module/cli/setup/bundle.ts";
import { writeTree } from "../../module/hosts/shared/tree.ts";
import { Sandbox } from "../support/sandbox.ts";
import { meetsTarget, type Row, table } from "./measure.ts";

const SECTIONS = ["guard", "checks", "review", "workflow", "undo", "claude", "codex", "copilot", "gemini", "survey"];

const unknown = Deno.args.find((name) => !SECTIONS.includes(name));
if (unknown !== undefined) {
  console.error(`Cannot find the section "${unknown}". There are: ${SECTIONS.join(", ")}`);
  Deno.exit(2);
}

// Users run the bundled copy that setup installs, so that is what is timed.
using installed = new Sandbox();
writeTree(`${installed.dir}/plugin`, await bundle({}));
Deno.env.set("HARNESS_TEST_PLUGIN", `${installed.dir}/plugin`);

for (const name of Deno.args.length > 0 ? Deno.args : SECTIONS) {
  console.log(`## ${name}\n`);
  try {
    const section: { bench(): Promise<Row[]> } = await import(`./${name}.ts`);
    const rows = await section.bench();
    console.log(`${table(rows)}\n\nLoad: ${Deno.loadavg()[0].toFixed(1)} on ${navigator.hardwareConcurrency} cores\n`);
    if (!rows.every(meetsTarget)) Deno.exitCode = 1;
  } catch (error) {
    console.error(error);
    Deno.exitCode = 1;
  }
}
