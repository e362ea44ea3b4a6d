/** The slowest stream of a snapshot that its deadline allows for: 5 MB/s. */
const SLOWEST_BYTES_PER_MS = 5000;

/** The time by which a snapshot that starts now must have arrived. */
export function snapshotDeadline(dbSize: number, leastMs = 600_000): number {
  return Date.now() + Math.max(leastMs, dbSize / SLOWEST_BYTES_PER_MS);
}
