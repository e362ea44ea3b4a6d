import { z } from 'zod';
import { DAY_MS } from './duration.js';

export const HISTORY_MS = DAY_MS;
export const MAX_MARKS = 100;
export const MAX_MARK_LENGTH = 120;

/**
 * Every look goes into both tiers: the latest looks one by one, and a day in buckets of five minutes.
 * Even at one look a second, the first tier outlasts a bucket of the second.
 */
export const TIERS = {
  fine: { bucketMs: 1000, points: 330 },
  coarse: { bucketMs: 300_000, points: HISTORY_MS / 300_000 + 1 },
} as const;
export type Tier = keyof typeof TIERS;

const measured = z.number().nullable();

/** The worst that the looks of one bucket saw. Null is unknown. */
export const pointSchema = z.object({
  /** When its first and its last look began. */
  at: z.number(),
  until: z.number(),
  looks: z.number(),
  /** Nobody looked between the point before and this one, so no line may join them. */
  afterGap: z.boolean(),
  /** Healthy voters above quorum. Negative without quorum. */
  margin: measured,
  /** Looks that found a new leader or a new term. Several elections between two looks count once. */
  leaderChanges: measured,
  /** In bytes, of the largest member. `leastInUse` is the low that a compaction leaves. */
  dbSize: measured,
  inUse: measured,
  leastInUse: measured,
  /** The lowest of the members'. The latencies, and this before etcd 3.6, are mostly null: a quick pass reads no metrics. */
  quota: measured,
  /** The 99th percentile of the slowest member, since metrics were last read. */
  walFsyncMs: measured,
  backendCommitMs: measured,
  peerRoundTripMs: measured,
  apiReady: z.boolean().nullable(),
});
export type Point = z.infer<typeof pointSchema>;

const CHANGES = ['member', 'version', 'restart', 'node', 'leader'] as const;

export const markSchema = z.object({
  at: z.number(),
  kind: z.enum(['fault', 'fix', 'rollout', ...CHANGES]),
  /** A few words with no full stop. Backticks mark literal text. */
  text: z.string(),
});
export type Mark = z.infer<typeof markSchema>;

/** Both oldest first. Points do not overlap, and older ones are wider. */
export interface History {
  points: Point[];
  marks: Mark[];
}

/** The newest point of each tier, which the next look may fall into. */
export const newestSchema = z.object({ fine: pointSchema, coarse: pointSchema });
export type Newest = z.infer<typeof newestSchema>;

export function withLook(newest: Newest | null, look: Point): Newest {
  function inTier(tier: Tier): Point {
    const { bucketMs } = TIERS[tier];
    const last = newest?.[tier];
    // A worker whose clock is behind adds to the newest bucket, so that points stay in order.
    const isSameBucket = last && Math.floor(look.at / bucketMs) <= Math.floor(last.at / bucketMs);
    return isSameBucket ? worstOf(last, look) : look;
  }
  return { fine: inTier('fine'), coarse: inTier('coarse') };
}

function worstOf(a: Point, b: Point): Point {
  return {
    at: a.at,
    until: Math.max(a.until, b.until),
    looks: a.looks + b.looks,
    afterGap: a.afterGap,
    margin: least([a.margin, b.margin]),
    leaderChanges: a.leaderChanges === null ? b.leaderChanges : a.leaderChanges + (b.leaderChanges ?? 0),
    dbSize: most([a.dbSize, b.dbSize]),
    inUse: most([a.inUse, b.inUse]),
    leastInUse: least([a.leastInUse, b.leastInUse]),
    quota: least([a.quota, b.quota]),
    walFsyncMs: most([a.walFsyncMs, b.walFsyncMs]),
    backendCommitMs: most([a.backendCommitMs, b.backendCommitMs]),
    peerRoundTripMs: most([a.peerRoundTripMs, b.peerRoundTripMs]),
    apiReady: a.apiReady === false ? false : (b.apiReady ?? a.apiReady),
  };
}

/** The fine points, after the coarse ones that reach further back. */
export function joinTiers(coarse: Point[], fine: Point[]): Point[] {
  const older = coarse.filter(({ at }) => at < (fine[0]?.at ?? Infinity));
  return [...older, ...fine.filter(({ at }) => at > (older.at(-1)?.until ?? -Infinity))];
}

/** Of the values that are known. */
export function most(values: (number | null)[]): number | null {
  const known = values.filter((value) => value !== null);
  return known.length > 0 ? Math.max(...known) : null;
}

export function least(values: (number | null)[]): number | null {
  const known = values.filter((value) => value !== null);
  return known.length > 0 ? Math.min(...known) : null;
}
