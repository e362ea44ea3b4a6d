import type { Redis } from 'ioredis';
import { z } from 'zod';
import { HOUR_MS } from '../duration.js';
import { type Backup, backupSchema } from '../observation/backups.js';
import { keyOf, RETENTION_MS, type Writer } from './redis.js';

/** A worker that has not reported for this long may be gone, and its disk with it. */
export const DISK_LIFE_MS = HOUR_MS;

const diskSchema = z.object({ at: z.number(), backups: z.array(backupSchema) });

const scheduleRecordSchema = z.object({
  /** When a worker first found the schedule in its config. */
  since: z.number(),
  /** When the last good backup that it made was begun. */
  madeAt: z.number().nullable().default(null),
  /** Why the last try made none. */
  problem: z.string().nullable().default(null),
  /** The tries that have failed since the last good one. */
  failing: z.object({ since: z.number(), tries: z.number() }).nullable().default(null),
  /** After a try that made none, the next is no sooner than this. */
  retryAt: z.number().default(0),
});
export type ScheduleRecord = z.infer<typeof scheduleRecordSchema>;

export function newScheduleRecord(since: number): ScheduleRecord {
  return scheduleRecordSchema.parse({ since });
}

/** What each worker has on its disk, and how each cluster's schedule is doing. */
export class Backups {
  constructor(private readonly redis: Redis) {}

  async saveDisk(cluster: string, disk: string, backups: Backup[]): Promise<void> {
    const key = keyOf('backup-disks', cluster);
    if (backups.length === 0) return void (await this.redis.hdel(key, disk));
    await Promise.all([
      this.redis.hset(key, disk, JSON.stringify({ version: 1, at: Date.now(), backups })),
      this.redis.pexpire(key, DISK_LIFE_MS),
    ]);
  }

  async onOtherDisks(cluster: string, own: string): Promise<Backup[]> {
    const key = keyOf('backup-disks', cluster);
    const backups: Backup[] = [];
    for (const [disk, text] of Object.entries(await this.redis.hgetall(key))) {
      const { data } = diskSchema.safeParse(JSON.parse(text));
      if (!data || Date.now() - data.at > DISK_LIFE_MS) await this.redis.hdel(key, disk);
      else if (disk !== own) backups.push(...data.backups);
    }
    return backups;
  }

  /** In the order asked, and null for a cluster that has no record. */
  async schedules(clusters: string[]): Promise<(ScheduleRecord | null)[]> {
    if (clusters.length === 0) return [];
    const texts = await this.redis.mget(clusters.map((cluster) => keyOf('backup-schedule', cluster)));
    return texts.map((text) => scheduleRecordSchema.safeParse(JSON.parse(text ?? 'null')).data ?? null);
  }

  /** Kept for twice the longest `every`. */
  async saveSchedule(cluster: string, record: ScheduleRecord, writer: Writer = this.redis): Promise<void> {
    const text = JSON.stringify({ version: 1, ...record });
    await writer.set(keyOf('backup-schedule', cluster), text, 'PX', 2 * RETENTION_MS);
  }

  async dropSchedule(cluster: string): Promise<void> {
    await this.redis.del(keyOf('backup-schedule', cluster));
  }
}
