// Tells files that tools make again from files that nothing can make again. Paths are relative to a project's root.

const CACHE =
  /(?:^|\/)(?:node_modules|__pycache__|\.(?:pytest_cache|mypy_cache|ruff_cache|tox|nox|venv|next|nuxt|turbo|parcel-cache|svelte-kit|gradle|cache|nyc_output|eslintcache|coverage|DS_Store)|Thumbs\.db|[^/]+\.egg-info)(?:\/|$)|\.(?:py[co]|o|class|log|tmp|swp|orig|rej|tsbuildinfo)$/;
const OUTPUT = /(?:^|\/)(?:dist|build|out|target|coverage|htmlcov|venv|te?mp)(?:\/|$)/;
/** Folders that are build output or installed packages where git ignores them, and may well be source elsewhere. */
const GENERATED =
  /(?:^|\/)(?:vendor|obj|_build|_site|deps|Pods|DerivedData|site-packages|bower_components|cmake-build-[^/]+|zig-out|storybook-static|playwright-report|test-results|\.(?:build|output|angular|dart_tool|terraform|stack-work|zig-cache|pnpm-store|yarn|hypothesis|docusaurus))\//;

const SETTINGS =
  /(?:^|\/)(?:\.env(?:rc|\.[^/]+)?|[^/]+\.env|\.dev\.vars|[^/]+\.local(?:\.\w+)?|local[._]settings\.\w+|(?:secrets?|credentials)\.\w+)$/;
const TEMPLATE = /\.(?:example|sample|template|dist)(?:\.\w+)?$/;
const DATA =
  /\.(?:db|sqlite3?|duckdb|rdb|mdb|dump|tfstate|tfvars|pem|key|p12|pfx|jks|keystore)$|(?:^|\/)(?:uploads?|attachments|backups?|\.?(?:pg|[\w-]+[_-])?data|media|storage)\//;
/** A test run's database, a database's own side files, and what frameworks cache beside uploads. */
const SHORT_LIVED =
  /(?:^|[/._-])(?:test(?:ing)?|scratch|te?mp|cache)[._-][^/]*(?:db|sqlite3?)$|-(?:wal|shm|journal)$|\.(?:pid|lock)$|(?:^|\/)(?:cache|logs|framework)\//;

/** Whether a path is one that tools make again, and that nobody writes by hand. */
export function isCache(path: string): boolean {
  return CACHE.test(path);
}

/** Whether a path has a name that builds give their output. For where git cannot say what is ignored. */
export function isOutput(path: string): boolean {
  return isCache(path) || OUTPUT.test(path);
}

/** Whether a path that git ignores is build output, a cache or an installed package. A folder's path ends in a slash. */
export function isDisposable(path: string): boolean {
  return isOutput(path) || GENERATED.test(path);
}

/**
 * Whether a path that git ignores is known to hold what cannot be rebuilt: local settings, keys, a database or uploads.
 * Many paths are neither this nor disposable.
 */
export function isIrreplaceable(path: string): boolean {
  return (SETTINGS.test(path) || DATA.test(path)) && !TEMPLATE.test(path) && !SHORT_LIVED.test(path) &&
    !isDisposable(path);
}
