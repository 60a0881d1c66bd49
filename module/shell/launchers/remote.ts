// Programs that run a command on another host or in a container.

import { each, parseOptions } from "../options.ts";
import type { Call, Launch, Launcher } from "../program.ts";
import { toWord } from "../trace.ts";
import { afterDashes, type Launchers, prefix, verbs, wrappedCommand } from "./wrappers.ts";

const SSH = "B= b= c= D= E= e= F= I= i= J= L= l= M=? m= O= o= P= p= Q= R= S= W= w=";

/** Options may follow the host too. */
function ssh(call: Call): Launch[] {
  const before = parseOptions(call.args, SSH, { stopAtOperand: true });
  if (before.has("G", "N", "V", "O") || before.operands.length === 0) return [];
  const configured = before.values("o").flatMap(({ text }): Launch[] => {
    const [, key, source] = /^(Remote|Proxy|Local)Command[= ](.*)$/is.exec(text) ?? [];
    return key ? [{ kind: "script", source, remote: /^r/i.test(key) ? "host" : undefined }] : [];
  });
  const after = parseOptions(before.operands.slice(1), SSH, { stopAtOperand: true });
  return [...configured, ...wrappedCommand(call, after, { joins: "always", shell: true, remote: "host" })];
}

const CONTAINER_FLAGS =
  /^--(?:rm|detach|interactive|tty|privileged|init|read-only|publish-all|no-\w+|no-TTY|quiet.*|build|service-ports|use-aliases|remove-orphans|sig-proxy|oom-kill-disable|replace|help)$/;

/** `run` has too many options with a value to list, so any long one that is no known flag takes one. */
function inContainer(call: Call): Launch[] {
  const valued = call.args.filter(({ text }) => /^--[\w-]+$/.test(text) && !CONTAINER_FLAGS.test(text));
  const spec = valued.map(({ text }) => `${text.slice(2)}= `).join("") +
    "e|env= w|workdir= v|volume= a= c= h= l= m= p= u=";
  const options = parseOptions(call.args, spec, { stopAtOperand: true, exact: true });
  const entry = options.value("entrypoint");
  const operands = [...entry?.text ? [entry] : [], ...options.operands.slice(1)];
  return wrappedCommand(call, { ...options, operands }, {
    chdir: "w",
    env: "e",
    remote: "container",
    doesOwnWork: true,
  });
}

const compose = verbs(
  "f|file= p|project-name= profile= env-file= project-directory= ansi= progress= parallel=",
  each("exec run", inContainer),
);

const KUBECTL = "n|namespace= context= cluster= kubeconfig= user= as= s|server= token= c|container= f|filename= image=";

function scriptOption(spec: string): Launcher {
  return afterDashes(spec, { script: spec.split(/[|=]/)[0], joins: "always", remote: "host", doesOwnWork: true });
}

/** WSL shares the Windows drives and the user's files, so it counts as this machine. */
function wsl(call: Call): Launch[] {
  const args = call.args[0]?.text === call.trace.context.home ? [toWord("--cd"), ...call.args] : call.args;
  const options = parseOptions(args, "d|distribution= u|user= cd= shell-type= e|exec", {
    stopAtOperand: true,
    exact: true,
  });
  if (options.given.some(({ name }) => !/^(?:d|u|cd|e|shell-type|system)$/.test(name))) return [];
  return wrappedCommand(call, options, { chdir: "cd", shell: true, joins: "single" });
}

/** Without `-m`, ansible runs its `command` module. */
function ansible(call: Call): Launch[] {
  const options = parseOptions(call.args, "m|module-name= a|args= i|inventory= u|user= l|limit= e|extra-vars= C|check");
  const source = options.value("args")?.text;
  const runs = /(?:^|\.)(?:command|shell|raw)$/.test(options.value("module-name")?.text ?? "command");
  return source && runs && !options.has("check") ? [{ kind: "script", source, remote: "host", doesOwnWork: true }] : [];
}

function herokuRun(call: Call): Launch[] {
  const options = parseOptions(call.args, "a|app= r|remote= s|size= e|env=");
  return wrappedCommand(call, options, { joins: "always", remote: "host", doesOwnWork: true });
}

const machine = verbs("", { exec: afterDashes("", { skip: 1, remote: "container", doesOwnWork: true }) });

export const LAUNCHERS: Launchers = {
  ...each("ssh autossh", ssh),
  sshpass: prefix("p= f= d= P="),
  mosh: prefix("ssh= p|port=", { skip: 1, remote: "host" }),
  ...each(
    "docker podman nerdctl",
    verbs("H|host= c|context= config= l|log-level= n|namespace= url= connection=", {
      ...each("exec run", inContainer),
      container: verbs("", each("exec run", inContainer)),
      compose,
    }),
  ),
  ...each("docker-compose podman-compose", compose),
  ...each(
    "kubectl oc",
    verbs(KUBECTL, {
      ...each("exec run debug", afterDashes(KUBECTL, { skip: 1, remote: "container", doesOwnWork: true })),
      rsh: prefix(KUBECTL, { skip: 1, remote: "container", shell: true, doesOwnWork: true }),
    }),
  ),
  vagrant: verbs("", { ssh: scriptOption("c|command=") }),
  gcloud: verbs("project=", { compute: verbs("", { ssh: scriptOption("command=") }) }),
  ...each("fly flyctl", verbs("", { ssh: scriptOption("C|command=") })),
  heroku: verbs("", { run: herokuRun }),
  ...each("lxc incus multipass", machine),
  adb: verbs("s= t= H= P=", { shell: prefix("", { joins: "always", shell: true, remote: "host" }) }),
  ansible,
  wsl,
};
