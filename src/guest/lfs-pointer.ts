/** What git stores in place of a Git LFS file. It captures the content's hash and size. */
export const LFS_POINTER =
  /^version https:\/\/git-lfs\.github\.com\/spec\/v1\r?\noid sha256:([0-9a-f]{64})\r?\nsize (\d+)\s*$/;

export const MAX_POINTER_BYTES = 1024;

export function pointerTo(id: string, size: number): string {
  return `version https://git-lfs.github.com/spec/v1\noid sha256:${id}\nsize ${size}\n`;
}
