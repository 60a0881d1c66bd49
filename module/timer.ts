/** Runs `action` after `ms`, unless it is disposed of first. The first `setTimeout` would add 5 ms to a hook. */
export function after(ms: number, action: () => unknown): Disposable {
  const signal = AbortSignal.timeout(Math.max(0, Math.ceil(ms)));
  signal.onabort = () => action();
  return { [Symbol.dispose]: () => void (signal.onabort = null) };
}
