import { writeFileSync } from 'node:fs';
import { KEYS_PAGE, keysPage } from './keys-page/page.ts';

writeFileSync(KEYS_PAGE, await keysPage());
