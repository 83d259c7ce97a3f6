/** Asks again and again, quickly at first, until there is an answer. For short waits that no event announces. */
export async function poll<T>(probe: () => T | undefined | false, limitMs = Infinity): Promise<T | undefined> {
  const began = Date.now();
  for (;;) {
    const answer = probe();
    if (answer !== undefined && answer !== false) return answer;
    const waited = Date.now() - began;
    if (waited > limitMs) return undefined;
    await new Promise((resolve) => setTimeout(resolve, Math.min(1 + waited / 40, 100)));
  }
}
