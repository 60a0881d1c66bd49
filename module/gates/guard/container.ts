import { CONTAINER_RULES, DOCKER, KUBECTL, REMOVE } from "./command_rules.ts";
import { LOOK_BACK } from "./earlier.ts";
import { judgeByTable } from "./table.ts";
import type { Call, Finding } from "./types.ts";

/** Whether every container that the call removes is one that the line also starts under that name. */
function removesItsOwn({ args, line, index }: Call): boolean {
  const near = line.slice(Math.max(0, index - LOOK_BACK), index + LOOK_BACK);
  const names = args.slice(1).filter(({ text }) => !/^(?:-|rm$)/.test(text));
  return names.length > 0 &&
    names.every(({ text: name }) =>
      near.some(({ args }) =>
        args.some(({ text }, at) => text === `--name=${name}` || (text === name && args[at - 1]?.text === "--name"))
      )
    );
}

/** Whether the call removes or stops all that an unfiltered listing prints, as `docker rm $(docker ps -aq)` does. */
function removesListed({ program, args }: Call): boolean {
  const removes = args.slice(0, 2).some(({ text }) => /^(?:rmi?|kill|stop)$/.test(text));
  return removes && DOCKER.split("|").includes(program) && args.some(({ known, text, listedBy }) => {
    const lister = listedBy ? listedBy.args.map((word) => word.text).join(" ") : text;
    return !known && /\b(?:ps|ls|images)\b/.test(lister) && !/ (?:-[aq]*f[aq]*|--filter)\b/.test(lister);
  });
}

/** kubectl's own arguments when a distribution bundles it, with `pod/a pod/b` spelt as `pod a b`. */
function asKubectl({ program, args }: Call): Pick<Call, "program" | "args"> {
  if (args[0]?.text === "kubectl") {
    return {
      program: "kubectl",
      args: args.slice(1).filter(({ text }) => text !== "--"),
    };
  }
  const typed = KUBECTL.split("|").includes(program) ? args.filter(({ text }) => /^[a-z.]+\//.test(text)) : [];
  const arePods = typed.every(({ text }) => /^(?:po|pods?|jobs?)\//.test(text));
  return { program, args: args.map((word) => arePods && typed.includes(word) ? { ...word, text: "pod" } : word) };
}

export function judge(call: Call): Finding[] {
  const findings = judgeByTable(asKubectl(call), CONTAINER_RULES).filter(({ rule }) =>
    rule !== REMOVE || !removesItsOwn(call)
  ).map((finding) => ({ ...finding, unsure: finding.rule === REMOVE && call.args.some(({ known }) => !known) }));
  return removesListed(call) ? [...findings, { rule: REMOVE }] : findings;
}
