/** Asks again and again, quickly at first, until there is an answer. For short waits that no event announces. */
export async function poll<T>(
  probe: () => T | undefined | false,
  limitMs = Infinity,
  leastPauseMs = 1,
): Promise<T | undefined> {
  const began = Date.now();
  for (;;) {
    const answer = probe();
    if (answer !== undefined && answer !== false) return answer;
    const waited = Date.now() - began;
    if (waited > limitMs) return undefined;
    await new Promise((resolve) => setTimeout(resolve, Math.min(leastPauseMs + waited / 40, 100)));
  }
}
