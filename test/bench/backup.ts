import { rm, stat, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { generateIdentity, identityToRecipient } from 'age-encryption';
import { findProgram } from '../../core/programs/find.js';
import { type EtcdLab, startEtcd } from '../../lab/etcd/index.js';
import { fill, quotaFlag } from '../../lab/etcd/space.js';
import { etcdOf } from '../support/stack.js';
import { cpuMsOf, interleaved, ms, timed } from './measure.js';
import { startMinio } from './minio.js';
import { run } from './rig.js';
import type { Row } from './row.js';

const ROUNDS = 3;
const MEGABYTES = Number(process.env.QUORATE_BENCH_MB ?? 2000);
const MAX_MEGABYTES = 200;
const TAKE = fileURLToPath(new URL('take-backup.js', import.meta.url));

/** Each backup is made by a process of its own, from dist/, with no etcd on its PATH and so no trial restore. */
export async function benchBackup(): Promise<Row[]> {
  if (!(MEGABYTES >= 1 && MEGABYTES <= 8000)) throw new Error('QUORATE_BENCH_MB must be from 1 to 8000');
  const etcd = await startEtcd({
    size: 1,
    flags: [quotaFlag(Math.ceil(MEGABYTES * 2 + 100)), '--snapshot-count=200'],
  });
  const store = await startMinio();
  try {
    while ((await databaseBytes(etcd)) < MEGABYTES * 1e6)
      await Promise.all([1, 2, 3, 4].map(() => fill(etcd, 'live', 4e6)));
    const etcdctl = await findProgram('etcdctl');
    const encryptTo = [await identityToRecipient(await generateIdentity())];
    const { ca, cert, key } = etcd.tls;
    const saved = join(etcd.dir, 'etcdctl.db');
    const access = [
      `--endpoints=${etcd.endpoints.join()}`,
      `--cacert=${ca}`,
      `--cert=${cert}`,
      `--key=${key}`,
    ];
    const peaks = { disk: 0, s3: 0 };

    async function take(to: keyof typeof peaks, backups: object): Promise<number> {
      const config = join(etcd.dir, 'quorate.yaml');
      const clusters = [{ name: 'bench', etcd: etcdOf(etcd), backups: { keep: 1, ...backups } }];
      await writeFile(config, JSON.stringify({ version: 1, timing: { probeTimeout: '30s' }, clusters }));
      const { stdout } = await run(process.execPath, [TAKE, config], { env: store.env });
      const { elapsedMs, peakBytes } = JSON.parse(stdout) as { elapsedMs: number; peakBytes: number };
      peaks[to] = Math.max(peaks[to], Math.round(peakBytes / 1e6));
      return elapsedMs;
    }

    const [baseline = NaN, disk = NaN, s3 = NaN] = await interleaved(
      ROUNDS,
      async () => {
        await rm(saved, { force: true });
        return timed(() => run(etcdctl, [...access, 'snapshot', 'save', saved], { env: {} }));
      },
      () => take('disk', {}),
      () => take('s3', { s3: store.bucket, encryptTo }),
    );
    const storeMs = cpuMsOf(store.process.pid) / ROUNDS;
    const size = `${Math.round((await stat(saved)).size / 1e6)} MB`;
    return (
      [
        ['to disk', disk, peaks.disk],
        [`encrypted to S3, whose server took ${ms(storeMs)} of CPU for it`, s3, peaks.s3],
      ] as const
    ).flatMap(([to, time, peak]) => [
      {
        work: `A backup of ${size} ${to} (median of ${ROUNDS})`,
        figure: ms(time),
        baseline: `${ms(baseline)} for etcdctl snapshot save`,
        ratio: time / baseline,
        limit: 1.5,
      },
      {
        work: `Peak memory of its process`,
        figure: `${peak} MB`,
        baseline: `${MAX_MEGABYTES} MB`,
        ratio: peak / MAX_MEGABYTES,
        limit: 1,
      },
    ]);
  } finally {
    await Promise.all([etcd.stop(), store.stop()]);
  }
}

export async function databaseBytes({ client, endpoints }: EtcdLab): Promise<number> {
  const metrics = await client.get(`${endpoints.join()}/metrics`);
  return Number(/^etcd_mvcc_db_total_size_in_bytes (\S+)$/m.exec(metrics)![1]);
}
