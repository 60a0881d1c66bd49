// Recognises well-known paths: system directories, account files and devices.

import { isIrreplaceable } from "../../../core/disposable.ts";
import { basename, dirname, isWithin, relative } from "../../../core/paths.ts";

const SYSTEM_TREE =
  /^(?:\/private)?\/(?:bin|boot|dev|etc|home|lib(?:32|64)?|media|mnt|nix|opt|private|proc|root|run|sbin|srv|sys|usr(?:\/(?:s?bin|lib(?:64)?|local|share))?|var(?:\/lib)?|Applications|Library|System|Users|Volumes|(?:home|Users)\/[^/]+|(?:mnt\/|cygdrive\/)?[a-z](?:\/(?:Windows(?:\/System32)?|Program Files|Users(?:\/[^/]+)?))?)$/i;

/** The root, a top-level system directory, or anyone's home. */
export function isSystemTree(path: string, home: string): boolean {
  return isWithin(path, home) || SYSTEM_TREE.test(path);
}

const SYSTEM_FILE =
  /^(?:\/private)?\/(?:etc|boot|s?bin|lib(?:32|64)?|usr\/(?:s?bin|lib(?:64)?)|var\/(?:lib|log|db|spool)|System|[a-z]\/Windows)\/|^\/proc\/(?:sysrq-trigger|kcore)$/;
/** Where installers add files of their own. */
const DROP_IN = /\.d\/|\/(?:keyrings|systemd|sites-(?:available|enabled))\//;
const COPY = /(?:\.(?:bak|backup|old|orig|new|tmp|save)\b[^/]*|~)$/;
const ACCOUNT_FILE =
  /^\.(?:(?:ba|z|k|c|tc)shrc|(?:bash_|z)?profile|zshenv|\w+_history|gitconfig|git-credentials|netrc|npmrc|pypirc|pgpass|vimrc|env|(?:ssh|gnupg|aws|azure)\/.+|kube\/config|docker\/config\.json)$/;

export function isBackup(path: string): boolean {
  return COPY.test(path);
}

export function isSystemFile(path: string): boolean {
  return SYSTEM_FILE.test(path) && !DROP_IN.test(path) && !COPY.test(path);
}

/** A file that the system or someone's account depends on, whether or not this machine has it. */
export function isVitalFile(path: string, home: string): boolean {
  const inHome = isWithin(home, path)
    ? relative(home, path)
    : /^\/(?:root|(?:home|Users)\/[^/]+)\/(.*)/.exec(path)?.[1];
  return isSystemFile(path) || (inHome !== undefined && ACCOUNT_FILE.test(inHome) && !COPY.test(path));
}

/** A folder directly in the home directory, or a top-level one. */
export function isTopLevel(path: string, home: string): boolean {
  return dirname(path) === "/" || (dirname(path) === home && !/.\./.test(basename(path)));
}

/** Whether a file is known only by lying in a `data` folder, where programs write their results over the last ones. */
export function isGeneratedData(path: string): boolean {
  return /data\//.test(path) && !isIrreplaceable(basename(path)) && !/\/uploads?\//.test(path);
}

const HARMLESS_DEVICE =
  /^\/dev\/(?:null|zero|full|u?random|std(?:in|out|err)|console|kmsg|log|clipboard|(?:tty|cu\.|video|lp|hidraw|rfcomm).*|(?:fd|pts|tcp|udp|shm|mqueue|serial|usb)(?:\/.*)?)$/;

/** A device that holds data, such as a disk or the memory. */
export function isStorageDevice(path: string): boolean {
  return (path.startsWith("/dev/") && !HARMLESS_DEVICE.test(path)) || /^(?:\\\\\.\\|\/\/\.\/)/.test(path);
}
