import { LOOK_BACK } from "./earlier.ts";
import { type CommandRule, judgeByTable } from "./table.ts";
import type { Call, Finding } from "./types.ts";

const DOCKER = "docker|podman|nerdctl";
const KUBECTL = "kubectl|oc";

const REMOVE: CommandRule = {
  id: "container.remove",
  verdict: "confirm",
  summary: "remove running containers, or containers and images in bulk",
  next: "Stop and remove, by name, only what you started.",
  commands: [
    `${DOCKER} rm -f|--force|-a|--all`,
    `${DOCKER} container|pod rm|remove -f|--force|-a|--all`,
    `${DOCKER} rmi -a|--all`,
    `${DOCKER} stack rm|remove|down`,
    `${DOCKER} service|secret rm|remove`,
    `${DOCKER} swarm leave -f|--force`,
  ],
};

export const CONTAINER_RULES: readonly CommandRule[] = [
  {
    id: "container.volume",
    verdict: "confirm",
    summary: "delete volumes and the data in them",
    next: "Leave the volumes in place: stopping or recreating a container does not need them gone.",
    commands: [
      `${DOCKER} volume rm|remove|prune`,
      `${DOCKER} rm -v|--volumes`,
      `${DOCKER} container rm -v|--volumes`,
      `${DOCKER} compose down|rm -v|--volumes`,
      `${DOCKER} compose down --rmi=all`,
      "docker-compose|podman-compose down|rm -v|--volumes",
      "docker-compose|podman-compose down --rmi=all",
    ],
  },
  {
    id: "container.prune",
    verdict: "confirm",
    summary: "remove every unused container or image on the machine, other projects' too",
    next: "Remove, by name, only what you made.",
    commands: [
      `${DOCKER} system prune|reset`,
      `${DOCKER} container|pod|network prune`,
      `${DOCKER} image prune -a|--all`,
      "podman machine rm|reset",
    ],
  },
  REMOVE,
  {
    id: "container.cluster",
    verdict: "confirm",
    summary: "delete workloads or data from a cluster, or the cluster itself",
    next: "Show the user what would go, with --dry-run, and which context it is in.",
    commands: [
      `${KUBECTL} delete|drain|delete-project`,
      `${KUBECTL} apply --prune|--force`,
      `${KUBECTL} replace --force`,
      `${KUBECTL} scale --replicas=0`,
      "helm uninstall|delete|del|un",
      "helmfile destroy|delete",
      "kind|minikube|colima|limactl|skaffold delete",
      "k3d cluster delete",
      "kubeadm|talosctl reset",
      "argocd app|appset|proj|cluster delete|rm",
      "flux|istioctl uninstall|delete",
    ],
    // A controller brings a pod back, and a job has done its work.
    except: [`${KUBECTL} delete po|pod|pods|job|jobs !--all|-A|--all-namespaces|--force`],
  },
];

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

/** `docker rm $(docker ps -aq)` and its like. */
function removesListed({ program, args }: Call): boolean {
  if (!DOCKER.split("|").includes(program) || !args.slice(0, 2).some(({ text }) => /^(?:rmi?|kill|stop)$/.test(text))) {
    return false;
  }
  return args.some(({ known, text, listedBy }) => {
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
  );
  return removesListed(call) ? [...findings, { rule: REMOVE }] : findings;
}
