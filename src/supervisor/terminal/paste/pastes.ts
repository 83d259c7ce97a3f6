const [START, END] = ['\x1b[200~', '\x1b[201~'];
/** More than this is not a few paths. */
const MAX_BYTES = 32 * 1024;

/**
 * Returns a filter for the user's input that passes the text of each bracketed paste through `rewrite`. It holds back
 * only a paste that has begun, and never a key. `release` gives up on a paste whose end does not come.
 */
export function filterPastes(rewrite: (text: string) => string | undefined): {
  push(data: Buffer): Buffer;
  release(): Buffer;
} {
  let held = Buffer.alloc(0);
  const release = (): Buffer => {
    const data = held;
    held = Buffer.alloc(0);
    return data;
  };
  const push = (data: Buffer): Buffer => {
    const out: Buffer[] = [];
    let rest = held.length > 0 ? Buffer.concat([release(), data]) : data;
    for (let start = rest.indexOf(START); start >= 0; start = rest.indexOf(START)) {
      const end = rest.indexOf(END, start);
      if ((end < 0 ? rest.length : end) - start > MAX_BYTES) break;
      if (end < 0) {
        held = Buffer.from(rest.subarray(start));
        return Buffer.concat([...out, rest.subarray(0, start)]);
      }
      const body = rest.subarray(start + START.length, end);
      out.push(rest.subarray(0, start), Buffer.from(START), Buffer.from(rewrite(body.toString()) ?? body));
      rest = rest.subarray(end);
    }
    return out.length > 0 ? Buffer.concat([...out, rest]) : rest;
  };
  return { push, release };
}
