// Recognises well-known paths: system directories, account files, caches and devices.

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

const CACHE =
  /(?:^|\/)(?:node_modules|__pycache__|\.(?:pytest_cache|mypy_cache|ruff_cache|tox|nox|venv|next|nuxt|turbo|parcel-cache|svelte-kit|gradle|cache|nyc_output|eslintcache|coverage|DS_Store)|Thumbs\.db|[^/]+\.egg-info)(?:\/|$)|\.(?:py[co]|o|class|log|tmp|swp|orig|rej|tsbuildinfo)$/;
const OUTPUT = /(?:^|\/)(?:dist|build|out|target|coverage|htmlcov|venv|te?mp)(?:\/|$)/;

/** Whether a relative path is one that tools make again, and that nobody writes by hand. */
export function isCache(path: string): boolean {
  return CACHE.test(path);
}

/** Whether a relative path has a name that builds give their output. For where git cannot say what is ignored. */
export function isOutput(path: string): boolean {
  return isCache(path) || OUTPUT.test(path);
}

const HARMLESS_DEVICE =
  /^\/dev\/(?:null|zero|full|u?random|std(?:in|out|err)|console|kmsg|log|clipboard|(?:tty|cu\.|video|lp|hidraw|rfcomm).*|(?:fd|pts|tcp|udp|shm|mqueue|serial|usb)(?:\/.*)?)$/;

/** A device that holds data, such as a disk or the memory. */
export function isStorageDevice(path: string): boolean {
  return (path.startsWith("/dev/") && !HARMLESS_DEVICE.test(path)) || /^(?:\\\\\.\\|\/\/\.\/)/.test(path);
}
