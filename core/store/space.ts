import type { Redis } from 'ioredis';
import { HOUR_MS } from '../duration.js';
import type { SpaceReport } from '../space.js';
import { keyOf, RETENTION_MS } from './redis.js';

/** For this long a result is recent enough for a finding to quote. */
const RESULT_LIFE_MS = HOUR_MS;

export interface SpaceResult {
  finishedAt: number;
  report: SpaceReport;
}

/** The latest result of `space` for each cluster. */
export class Space {
  constructor(private readonly redis: Redis) {}

  async save(cluster: string, result: SpaceResult): Promise<void> {
    const text = JSON.stringify({ version: 1, ...result });
    await this.redis.set(keyOf('space', cluster), text, 'PX', RESULT_LIFE_MS);
  }

  async recent(cluster: string): Promise<SpaceResult | null> {
    const text = await this.redis.get(keyOf('space', cluster));
    const record = JSON.parse(text ?? 'null') as (SpaceResult & { version: number }) | null;
    return record?.version === 1 ? record : null;
  }

  /** True the first time that it is asked about this incident of the cluster. */
  async claim(cluster: string, incident: string): Promise<boolean> {
    const key = keyOf('space-incident', cluster);
    const [previous] = await Promise.all([
      this.redis.getset(key, incident),
      this.redis.pexpire(key, RETENTION_MS),
    ]);
    return previous !== incident;
  }
}
