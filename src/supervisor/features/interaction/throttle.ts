/** The first call acts at once. Further calls within the interval act once, at its end. */
export function throttle(action: () => void, intervalMs: number): () => void {
  let resting = false;
  let wanted = false;
  const call = (): void => {
    wanted = resting;
    if (resting) return;
    resting = true;
    setTimeout(() => {
      resting = false;
      if (wanted) call();
    }, intervalMs).unref();
    action();
  };
  return call;
}
