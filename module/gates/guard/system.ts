import { type CommandRule, judgeByTable } from "./table.ts";
import type { Call, Finding } from "./types.ts";

const NEXT = "Leave the machine itself to the user: give them the command to run.";

const KILL_ALL: CommandRule = {
  id: "system.kill-all",
  verdict: "confirm",
  summary: "end every process of a user, or the init process",
  next: "End only what you started, by its process id.",
  commands: ["killall5", "pkill .|.[*]|^", "killall|pkill init|systemd|launchd"],
};

export const SYSTEM_RULES: readonly CommandRule[] = [
  {
    id: "system.power",
    verdict: "confirm",
    summary: "shut down or restart the machine",
    next: NEXT,
    commands: [
      "shutdown !-c|-k|--show",
      "reboot|halt|poweroff|stop-computer|restart-computer",
      "init|telinit 0|1|6",
      "systemctl poweroff|reboot|halt|kexec|rescue|emergency",
      "launchctl reboot",
    ],
    except: ["shutdown /a"],
  },
  KILL_ALL,
  {
    id: "system.crontab",
    verdict: "confirm",
    summary: "remove every scheduled job of a user",
    next: "Remove the one line that you mean, and keep the rest.",
    commands: ["crontab -r", "crontab /dev/null"],
  },
  {
    id: "system.account",
    verdict: "confirm",
    summary: "delete an account, or its keys",
    next: NEXT,
    commands: [
      "userdel|deluser|groupdel|delgroup|remove-localuser",
      "sysadminctl -deleteUser",
      "dscl -delete",
      "security delete-keychain",
      "gpg|gpg2 --delete-secret-*",
    ],
  },
  {
    id: "system.settings",
    verdict: "confirm",
    summary: "wipe the firewall's rules or part of the registry, take over Windows' files, or cut off remote access",
    next: NEXT,
    commands: [
      "iptables|ip6tables -F|--flush",
      "nft flush ruleset",
      "ufw disable|reset",
      "systemctl stop|disable|mask ssh|sshd|ssh.service|sshd.service|networking|NetworkManager|firewalld",
      "reg delete",
      "icacls|takeown ... ?:?windows* ... /t|/r",
      "csrutil disable",
    ],
  },
];

function killsAll({ program, args }: Call): boolean {
  const words = args.map(({ text }) => text);
  if (program === "kill") {
    // A first `-1` is a signal, and a later one is every process.
    return !/^-(?:0|l|L)$/.test(words[0]) &&
      words.some((word, at) => word === "1" ? !/^-[sn]$/.test(words[at - 1]) : word === "-1" && at > 0);
  }
  const user = words.findIndex((word) => /^(?:-[uU]|--user)$/.test(word));
  return /^(?:pkill|killall)$/.test(program) && user >= 0 &&
    words.every((word, at) => at === user + 1 || word.startsWith("-"));
}

export function judge(call: Call): Finding[] {
  const isEmptyTable = call.program === "crontab" && call.stdin?.known && call.stdin.text.trim() === "";
  if (isEmptyTable) return judgeByTable({ program: "crontab", args: [{ text: "-r", known: true }] }, SYSTEM_RULES);
  return killsAll(call) ? [{ rule: KILL_ALL }] : judgeByTable(call, SYSTEM_RULES);
}
