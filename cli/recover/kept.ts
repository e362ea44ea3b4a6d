import { join } from 'node:path';
import { z } from 'zod';
import { HOUR_MS } from '../../core/duration.js';
import { readRecord, recordFile, writeRecord } from '../../core/files/record.js';
import { type Procedure, procedureSchema } from '../../core/procedure.js';
import { whyUnreadable } from '../../core/text-file.js';
import { unique } from '../../core/words.js';

/** A procedure that nobody has looked at for this long is given up. */
const STALE_MS = 12 * HOUR_MS;

const ownSchema = z.object({ lookedAt: z.number(), procedure: procedureSchema });
/** The part that matters here of a worker's copy of an open incident. */
const workersSchema = z.object({
  state: z.object({ lookedAt: z.number(), recovery: z.object({ procedure: procedureSchema }) }),
});

/** The terminal's own procedure, then that of a worker with the same `dataDir`. Where they are one, both count. */
export async function keptProcedures(dataDir: string, cluster: string, now: number): Promise<Procedure[]> {
  const [saved, copy] = await Promise.all([
    readRecord(fileOf(dataDir, cluster), ownSchema),
    readRecord(recordFile(join(dataDir, 'incidents'), cluster), workersSchema),
  ]);
  const own = saved && now - saved.lookedAt < STALE_MS ? saved.procedure : null;
  const workers = copy && now - copy.state.lookedAt < STALE_MS ? copy.state.recovery.procedure : null;
  if (!own || own.startedAt !== workers?.startedAt) return [own ?? [], workers ?? []].flat();
  return [
    {
      ...workers,
      // One person has two names, one in Slack and one here, so the two lists are never added up.
      confirmed: { ...workers.confirmed, ...own.confirmed },
      seenDone: unique([...own.seenDone, ...workers.seenDone]),
      restored: workers.restored ?? own.restored,
      ended: own.ended ?? workers.ended,
    },
  ];
}

/** Null once it is saved, and otherwise why it is not. */
export function keepProcedure(
  dataDir: string,
  cluster: string,
  procedure: Procedure,
  now: number,
): Promise<string | null> {
  return writeRecord(fileOf(dataDir, cluster), { lookedAt: now, procedure }).then(
    () => null,
    (error: unknown) => `${dataDir} cannot be written to: ${whyUnreadable(error)}`,
  );
}

function fileOf(dataDir: string, cluster: string): string {
  return recordFile(join(dataDir, 'procedures'), cluster);
}
