import { COLOURS, type Span, type Style } from '../ui/index.ts';

type Pen = Style & { dim?: boolean };

const SIMPLE_CODES: Record<number, Pen> = {
  1: { bold: true },
  2: { dim: true },
  4: { underline: true },
  7: { inverse: true },
  22: { bold: false, dim: false },
  24: { underline: false },
  27: { inverse: false },
  39: { fg: undefined },
  49: { bg: undefined },
};

/** Turns a row of a session's screen into spans. Any other control code stays in the text, where it is harmless. */
export function parseRow(row: string): Span[] {
  const spans: Span[] = [];
  let pen: Pen = {};
  row.split(/\x1b\[([\d;:]*)m/).forEach((part, index) => {
    const { dim, ...style } = pen;
    if (index % 2 === 1) pen = applyCodes(pen, part.split(';').map(Number));
    // blessed has no faint text.
    else if (part) spans.push({ ...style, ...(dim && { fg: COLOURS.muted }), text: part });
  });
  return spans;
}

function applyCodes(start: Pen, codes: number[]): Pen {
  let pen = start;
  for (let code = codes.shift(); code !== undefined; code = codes.shift()) {
    pen = code === 0 ? {} : { ...pen, ...(SIMPLE_CODES[code] ?? colourOf(code, codes)) };
  }
  return pen;
}

/** Takes from `following` what belongs to the code. */
function colourOf(code: number, following: number[]): Pen {
  if (code >= 30 && code <= 37) return { fg: code - 30 };
  if (code >= 40 && code <= 47) return { bg: code - 40 };
  if (code >= 90 && code <= 97) return { fg: code - 90 + 8 };
  if (code >= 100 && code <= 107) return { bg: code - 100 + 8 };
  if (code !== 38 && code !== 48) return {};
  const indexed = following.shift() === 5;
  const [index] = following.splice(0, indexed ? 1 : 3);
  return indexed ? { [code === 38 ? 'fg' : 'bg']: index } : {};
}
