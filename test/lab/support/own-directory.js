// Test files run in several processes, and each keeps its certificates and blobs apart.
import { chmodSync, mkdtempSync } from 'node:fs';
import { join } from 'node:path';

process.env.LAB_DIRECTORY = mkdtempSync(join(process.env.LAB_DIRECTORY, 'process-'));
chmodSync(process.env.LAB_DIRECTORY, 0o755);
