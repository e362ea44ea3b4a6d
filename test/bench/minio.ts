import { randomUUID } from 'node:crypto';
import { mkdir, mkdtemp, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { findProgram } from '../../core/programs/find.js';
import { freePort } from '../../core/programs/ports.js';
import { startProcess } from '../../core/programs/process.js';
import { waitUntilServing } from '../../core/programs/wait.js';
import { accessTo, type S3Lab } from '../../lab/s3.js';

/**
 * A real store has cores and a disk of its own, and this one's work is timed as if it were Quorate's. So it keeps its
 * data in memory and computes no MD5 for ETags. It still checks each request's signature and each body's SHA-256.
 */
export async function startMinio(): Promise<S3Lab> {
  const minio = await findProgram('minio');
  const dir = await mkdtemp('/dev/shm/quorate-s3-');
  await mkdir(join(dir, 'data', 'backups'), { recursive: true });
  const address = `127.0.0.1:${await freePort()}`;
  const key = { accessKeyId: 'bench', secretAccessKey: randomUUID() };
  const server = startProcess(minio, ['server', '--no-compat', `--address=${address}`, join(dir, 'data')], {
    env: {
      HOME: dir,
      MINIO_ROOT_USER: key.accessKeyId,
      MINIO_ROOT_PASSWORD: key.secretAccessKey,
      MINIO_UPDATE: 'off',
      MINIO_BROWSER: 'off',
    },
  });

  async function stop(): Promise<void> {
    await server.stop('SIGKILL');
    await rm(dir, { recursive: true, force: true });
  }

  await waitUntilServing('MinIO', server, async () => {
    const signal = AbortSignal.timeout(5000);
    return (await fetch(`http://${address}/minio/health/cluster`, { signal })).ok;
  }).catch(async (error: unknown) => {
    await stop();
    throw error;
  });
  return { ...accessTo(`http://${address}`, 'backups', key, dir), process: server, stop };
}
