import assert from "assert";
import * as fc from "fast-check";
import { optionsFor } from "./provider.ts";

const split = (line: string, provider?: string) => optionsFor(provider, { args: line.split(" "), exact: false });

Deno.test("every spelling of an option on the provider is passed on, and no other option is", () => {
  const cases = [
    ["exec -p work go", ["--profile=work"]],
    ["-pwork", ["--profile=work"]],
    ["-p=work exec -s danger-full-access", ["--profile=work"]],
    ["exec --profile work -c notify=[] --oss --local-provider ollama", [
      "--profile=work",
      "--oss",
      "--local-provider=ollama",
    ]],
    ["-cmodel_provider=a exec --config openai_base_url=b", ["--config=model_provider=a", "--config=openai_base_url=b"]],
    ["exec --ignore-user-config -o -p", ["--ignore-user-config"]],
    ["exec -- --oss", []],
  ] as const;
  for (const [line, expected] of cases) {
    assert.deepEqual(optionsFor(undefined, { args: line.split(" "), exact: true }), expected, line);
  }
  assert.deepEqual(split("--oss", "lmstudio"), ['--config=model_provider="lmstudio"']);
});

Deno.test("a server's thread with no transcript has no known provider", () => {
  assert.ok("cause" in split("app-server --listen unix://"));
  assert.deepEqual(split("app-server --listen unix://", "a"), ['--config=model_provider="a"']);
});

Deno.test("where arguments come joined, a prompt's words never choose the address", async () => {
  assert.deepEqual(split("exec -c model_providers.a.base_url=b run mkdir -p src/x"), [
    "--config=model_providers.a.base_url=b",
  ]);
  assert.deepEqual(split("resume --last -p work"), ["--profile=work"]);
  assert.ok("cause" in split("exec -p work run mkdir -p src"));
  const word = fc.constantFrom(
    "-c",
    "-p",
    "x",
    "exec",
    "--oss",
    "openai_base_url=prompt",
    "--config=model_providers.a=prompt",
  );
  await fc.assert(
    fc.property(
      fc.array(word),
      (words) =>
        !/prompt"/.test(
          JSON.stringify(
            Object.values(split(["exec", "--json", "Fix", ...words].join(" "))).filter((each) => each.startsWith("--")),
          ),
        ),
    ),
    { seed: 6 },
  );
});
