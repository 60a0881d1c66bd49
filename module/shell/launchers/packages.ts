// Package managers, version managers and loaders of environments.

import { each, parseOptions } from "../options.ts";
import type { Call, Launch } from "../program.ts";
import { afterDashes, type Launchers, prefix, scriptOperands, verbs, wrappedCommand } from "./wrappers.ts";

const NPM = "p|package= c|call= w|workspace= prefix= registry= cache= userconfig= loglevel=";
const PNPM = "C|dir= F|filter= package= reporter= workspace-concurrency=";
const UV = "with|w= with-requirements= with-editable= from= p|python= project= directory= package= extra= group= " +
  "only-group= env-file= index= index-url= default-index= cache-dir= config-file=";

const npx = prefix(NPM, { script: "c", package: true });
const uvx = prefix(UV, { chdir: "directory", package: true });
const pnpmExec = prefix(PNPM, { package: true, joins: "single" });

/** `pnpm rimraf` runs a dependency's program. Only well-known names count, since any other may be a script's. */
function dependencyProgram({ args }: Call): Launch[] {
  const known =
    /^(?:rimraf|shx|del-cli|prisma|drizzle-kit|sequelize|knex|typeorm|supabase|wrangler|vercel|firebase|cdk|serverless|sls|cross-env|dotenv|tsx|node|changeset|lerna|vsce|semantic-release|run-s|run-p|npm-run-all)$/;
  return known.test(args[0]?.text ?? "") ? [{ kind: "command", words: args, doesOwnWork: true }] : [];
}

function nix({ args }: Call): Launch[] {
  const at = args.findIndex((word) => word.text === "-c" || word.text === "--command");
  if (at >= 0) return [{ kind: "command", words: args.slice(at + 1) }];
  const { operands: [verb, flake, ...rest] } = parseOptions(args, "");
  if (verb?.text !== "run" || !flake?.known || !flake.text.includes("#")) return [];
  return [{ kind: "command", words: [{ ...flake, text: flake.text.replace(/^.*#/, "") }, ...rest] }];
}

/** `npm create vite` runs the package `create-vite`, and `npm create @scope` the package `@scope/create`. */
export function create({ args }: Call): Launch[] {
  const at = args.findIndex(({ text }) => !text.startsWith("-"));
  if (at < 0 || !args[at].known) return [];
  const name = args[at].text.replace(/(?<=.)@.*/, "").replace(/^@(?:.*\/)?/, "");
  const rest = args.slice(at + 1).filter(({ text }) => text !== "--");
  return [{ kind: "command", words: [{ text: `create-${name}`, known: true }, ...rest], doesOwnWork: true }];
}

const yarnExec = prefix("p|package=", { package: true, joins: "single" });

export const LAUNCHERS: Launchers = {
  ...each("npx pnpx bunx", npx),
  uvx,
  npm: verbs(NPM, { ...each("exec x", npx), ...each("create init", create) }),
  pnpm: verbs(PNPM, { ...each("dlx exec", pnpmExec), create, "*": dependencyProgram }, { chdir: "C" }),
  yarn: verbs("cwd=", { ...each("dlx exec", yarnExec), create, ...each("run *", dependencyProgram) }, { chdir: "cwd" }),
  ...each("corepack shx", prefix()),
  uv: verbs(UV, { run: uvx, tool: verbs("", { run: uvx }) }, { chdir: "directory" }),
  pipx: verbs("", { run: prefix("spec= python=", { package: true }) }),
  ...each(
    "poetry pipenv pdm hatch rye pixi devbox",
    verbs("C|directory= P|project=", { run: prefix("e|environment=", { joins: "single" }) }, { chdir: "C" }),
  ),
  ...each("conda mamba micromamba", verbs("", { run: prefix("n|name= p|prefix= cwd=", { chdir: "cwd" }) })),
  ...each("bundle rbenv pyenv asdf", verbs("", each("exec e", prefix("gemfile=", { joins: "single" })))),
  ...each("nvm direnv", verbs("", { exec: prefix("", { skip: 1 }) })),
  fnm: verbs("", { exec: prefix("using=") }),
  volta: verbs("", { run: prefix("node= npm= yarn= pnpm= env=") }),
  rustup: verbs("", { run: prefix("", { skip: 1 }) }),
  mise: verbs(
    "C|cd= E|env=",
    each("exec x", afterDashes("c|command= C|cd= j|jobs=", { script: "c", chdir: "C", skip: 0 })),
    { chdir: "C" },
  ),
  nix,
  "nix-shell": (call) =>
    wrappedCommand(call, parseOptions(call.args, "run|command="), { script: "run", skip: call.args.length }),
  dotenv: verbs("e= f|file= v=", { run: prefix(), "*": prefix() }),
  ...each("dotenvx op doppler infisical", verbs("", { run: afterDashes("command=", { script: "command" }) })),
  "cross-env": prefix("", { assignments: true }),
  "cross-env-shell": prefix("", { assignments: true, joins: "always" }),
  "env-cmd": prefix("f|file= e|environments= r|rc-file="),
  concurrently: scriptOperands("n|names= c|prefix-colors= p|prefix= s|success= m|max-processes="),
  "aws-vault": verbs("", { exec: afterDashes("d|duration= region=", { skip: 1 }) }),
  rtk: verbs("", { proxy: prefix(), "*": prefix() }),
  xcrun: prefix("sdk= toolchain=", { idle: "f find" }),
};
