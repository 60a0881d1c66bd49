/** Runs `action` after `ms`, unless it is disposed of first. The first `setTimeout` would add 5 ms to a hook. */
export function after(ms: number, action: () => unknown): Disposable {
  const signal = AbortSignal.timeout(Math.max(0, Math.ceil(ms)));
  signal.onabort = () => action();
  return { [Symbol.dispose]: () => void (signal.onabort = null) };
}

let startWatchdog: (() => void) | undefined;

/** Runs `action` at `deadline`, if this process ever waits for another. Most hooks never do, and are spared the timer. */
export function watchdog(deadline: number, action: () => unknown): void {
  startWatchdog = () => void after(deadline - Date.now(), action);
}

/** Call this before waiting for another process. */
export function aboutToWait(): void {
  startWatchdog?.();
  startWatchdog = undefined;
}
