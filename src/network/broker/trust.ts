import { existsSync, mkdirSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { readBoundedFile } from '../../base/text-file.ts';
import type { TrustFiles } from '../../tools/tool.ts';

/** Debian, Fedora, openSUSE, and Alpine and macOS. */
const SYSTEM_BUNDLES = [
  '/etc/ssl/certs/ca-certificates.crt',
  '/etc/pki/tls/certs/ca-bundle.crt',
  '/etc/ssl/ca-bundle.pem',
  '/etc/ssl/cert.pem',
];

export const TRUST_INSIDE = '/run/sandmux-trust';

export function trustDir(runDir: string): string {
  return join(runDir, 'trust');
}

export function trustFilesIn(dir: string): TrustFiles {
  return { bundle: join(dir, 'bundle.pem'), added: join(dir, 'added.pem') };
}

/** Writes what a sandbox trusts: all that the user does, and the session's authority. */
export function writeTrustFiles(runDir: string, userFiles: string[], authority: string): void {
  const { bundle, added } = trustFilesIn(trustDir(runDir));
  mkdirSync(trustDir(runDir), { recursive: true });
  writeFileSync(added, [...new Set(userFiles.flatMap(certificatesIn)), authority].join('\n'));
  writeFileSync(bundle, [...usersAuthorities(userFiles), authority].join('\n'));
}

/** The system's authorities, and those in the user's own files. */
export function usersAuthorities(userFiles: string[]): string[] {
  const bundle = SYSTEM_BUNDLES.find(existsSync);
  const system = bundle ? certificatesIn(bundle) : process.getBuiltinModule('node:tls').rootCertificates;
  return [...new Set([...system, ...userFiles.flatMap(certificatesIn)])];
}

/** Only the certificates, since such a file may hold a private key too. */
function certificatesIn(file: string): string[] {
  const text = (statSync(file, { throwIfNoEntry: false })?.isFile() && readBoundedFile(file)?.toString('latin1')) || '';
  return text.match(/-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----/g) ?? [];
}
