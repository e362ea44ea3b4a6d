import { open } from 'node:fs/promises';
import { z } from 'zod';
import { backupSchema, type Backup } from '../../core/observation/backups.js';
import { DamagedError, startsAsBolt } from '../bbolt/pages.js';
import { revisionIn } from '../bbolt/revision.js';
import type { Candidate } from './candidates.js';
import { Checksum } from './checksum.js';
import { ENCRYPTED, isNamedAsSnapshot, KOPS_META, RECORD } from './names.js';
import { PartFile } from './part-file.js';
import { deadline } from './place.js';
import { type BackupRecord, parseJson, readRecord } from './record.js';
import { contentOf, HEAD_BYTES, withUnpacked } from './unpack.js';

const CHECK_TIMEOUT_MS = 600_000;

/** What reading a file has shown. Null for one that is no snapshot. */
export const knowledgeSchema = backupSchema
  .pick({ revision: true, verified: true, check: true, problem: true, encrypted: true, clusterId: true })
  .extend({ atMs: z.number().optional() })
  .nullable();
export type Knowledge = z.infer<typeof knowledgeSchema>;

export const UNCHECKED = {
  revision: null,
  verified: null,
  check: null,
  problem: null,
  encrypted: false,
  clusterId: null,
} satisfies Knowledge;

/** Go's JSON for protobuf writes the seconds as a string. */
const kopsMetaSchema = z.object({ timestamp: z.coerce.number().min(1).max(1e10) });

export function backupOf(
  { id, where, own, place, file, ...candidate }: Candidate,
  known: NonNullable<Knowledge>,
): Backup {
  const { atMs = candidate.atMs, ...rest } = known;
  return { id, at: new Date(atMs).toISOString(), bytes: file.bytes, where, own, host: place.host, ...rest };
}

export async function recordOf({ place, file, companion }: Candidate): Promise<BackupRecord | undefined> {
  return companion?.bytes && companion.name.endsWith(RECORD) ? readRecord(place, file.name) : undefined;
}

/** What a record or the first bytes tell, which costs little. */
export async function glanceAt(candidate: Candidate): Promise<Knowledge> {
  const { place, file, where, companion, own } = candidate;
  const record = await recordOf(candidate);
  if (record) return byRecord(record, candidate);

  const content = file.bytes === 0 ? 'unclear' : contentOf(await place.head(file.name, HEAD_BYTES));
  if (content !== 'bbolt' && !isNamedAsSnapshot(where)) return null;
  if (content === 'encrypted') return { ...UNCHECKED, encrypted: true };
  // Whole pages and a checksum: the size of a snapshot, whatever became of its start.
  if (content === 'other' && !own && !companion && file.bytes % 4096 !== 32) return null;
  const meta =
    companion?.bytes && companion.name.endsWith(KOPS_META)
      ? parseJson(await place.head(companion.name, HEAD_BYTES), kopsMetaSchema)
      : undefined;
  const known = { ...UNCHECKED, atMs: meta && meta.timestamp * 1000 };
  if (content === 'bbolt') return known;
  return {
    ...known,
    ...failing(file.bytes === 0 ? 'the snapshot is empty' : 'it does not start as a snapshot does'),
  };
}

export function byRecord(record: BackupRecord, { file }: Pick<Candidate, 'file'>): NonNullable<Knowledge> {
  const { revision, clusterId, stored, check, problem } = record;
  const known = { ...UNCHECKED, revision, clusterId, encrypted: file.name.endsWith(ENCRYPTED) };
  if (file.bytes !== stored.bytes)
    return { ...known, ...failing(`it has ${file.bytes} bytes, and was written with ${stored.bytes}`) };
  // Written again since, if only by being copied. A failed trial restore still counts against it.
  if (file.version !== stored.version && problem === null) return known;
  return { ...known, verified: problem === null, check, problem };
}

/** Reads all of it. One that is packed or in a bucket is written out beside `scratch`, to find its revision. */
export async function examine(
  candidate: Candidate,
  known: NonNullable<Knowledge>,
  scratch: string,
  interrupt?: AbortSignal,
): Promise<Knowledge> {
  const { place, file, where } = candidate;
  const signal = deadline(CHECK_TIMEOUT_MS, interrupt);
  const checksum = new Checksum();
  let revision: number | null = null;
  try {
    if (place.host !== null && startsAsBolt(await place.head(file.name, HEAD_BYTES))) {
      const handle = await open(where, 'r');
      revision = await revisionIn(handle).finally(() => handle.close());
      if (revision !== null) for await (const chunk of place.read(file.name, signal)) checksum.update(chunk);
    } else {
      revision = await withUnpacked(place.read(file.name, signal), scratch, (snapshot) =>
        PartFile.with(scratch, async (copy) => {
          await copy.write(snapshot, signal, checksum);
          return revisionIn(copy.handle);
        }),
      );
    }
    // Other programs use bbolt too.
    if (revision === null && !candidate.own) return null;
    checksum.verify();
    return { ...known, revision, verified: true, check: 'checksum' };
  } catch (error) {
    if (!(error instanceof DamagedError)) throw error;
    return { ...known, revision, ...failing(error.message) };
  }
}

function failing(problem: string): Pick<Backup, 'verified' | 'check' | 'problem'> {
  return { verified: false, check: 'checksum', problem };
}
