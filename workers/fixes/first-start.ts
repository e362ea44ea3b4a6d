import { mkdir, open, readdir, rm, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { DAY_MS } from '../../core/duration.js';
import { codeOf } from '../../core/errors.js';

/** Longer than the longest `planTtl`, after which no plan can start anyway. */
const KEEP_MS = 2 * DAY_MS;

/**
 * True once for each plan, among the workers that share `dataDir`. A Redis that loses its last writes in a crash or
 * a failover offers a finished plan as `approved` again, and the signatures on it are still good.
 */
export async function isFirstStart(dataDir: string, digest: string): Promise<boolean> {
  const folder = join(dataDir, 'started');
  await mkdir(folder, { recursive: true, mode: 0o700 });
  for (const name of await readdir(folder)) {
    const mark = await stat(join(folder, name)).catch(() => null);
    if (mark && mark.mtimeMs < Date.now() - KEEP_MS) await rm(join(folder, name), { force: true });
  }
  try {
    const mark = await open(join(folder, digest), 'wx', 0o600);
    await mark.sync().finally(() => mark.close());
    return true;
  } catch (error) {
    if (codeOf(error) === 'EEXIST') return false;
    throw error;
  }
}
