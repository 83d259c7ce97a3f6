/** What became of one promise of a profile. */
export interface Finding {
  promise: string;
  /** `unenforced` is what every launch on this machine warns of, or what no sandbox can do. Only `failed` is a broken promise. */
  result: 'enforced' | 'watchdog' | 'unenforced' | 'failed';
  /** What was seen, or why it is not enforced. */
  detail: string;
}
