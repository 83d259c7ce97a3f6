import { hostname } from 'node:os';
import { textAt } from '../tree.ts';

/** The API key in `gemini-credentials.json`, which Gemini encrypts with the names of the host and the user. */
export function openSealedKey(text: string, userName: string): string | undefined {
  const { createDecipheriv, scryptSync } = process.getBuiltinModule('node:crypto');
  const [iv = '', tag = '', data = ''] = text.trim().split(':');
  const key = scryptSync('gemini-cli-oauth', `${hostname()}-${userName}-gemini-cli`, 32);
  try {
    const decipher = createDecipheriv('aes-256-gcm', key, Buffer.from(iv, 'hex')).setAuthTag(Buffer.from(tag, 'hex'));
    const entries: unknown = JSON.parse(decipher.update(data, 'hex', 'utf8') + decipher.final('utf8'));
    return textAt(JSON.parse(textAt(entries, 'gemini-cli-api-key.default-api-key') ?? '{}'), 'token.accessToken');
  } catch {
    return undefined;
  }
}
