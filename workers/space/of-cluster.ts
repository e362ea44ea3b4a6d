import type { Target } from '../../core/config/config.js';
import type { Answer, MemberHealth } from '../../core/observation/health.js';
import { quotaOf } from '../../core/observation/storage.js';
import { valueOf } from '../../core/source.js';
import type { Measured, SpaceReport } from '../../core/space.js';
import { code } from '../../core/words.js';
import { type Facts, factsOf } from '../../playbooks/engine/facts.js';
import { withCures } from '../../playbooks/space/cures.js';
import { reasonOf } from '../backups/candidates.js';
import { snapshotDeadline } from '../backups/pace.js';
import { PartFile } from '../backups/part-file.js';
import type { Observer } from '../observe/observer.js';
import { contentsOf } from './contents.js';

/** Two minutes, and more for a database that would need them at 5 MB/s. etcd reuses no page while it streams. */
const LEAST_STREAM_MS = 120_000;
const MUCH_LARGER = 1.1;

/** The database could not be read. The message says why, and what is needed. */
export class UnreadError extends Error {}

interface Options {
  /** Its disk holds the snapshot meanwhile. */
  folder: string;
  growth?: Measured['growth'];
  signal?: AbortSignal | undefined;
}

type Answering = MemberHealth & { answer: Answer };

/** Reads one member's snapshot, which etcd serves under an alarm and without quorum, and with no range read. */
export async function spaceOfCluster(
  observer: Observer,
  target: Target,
  { folder, growth = null, signal }: Options,
): Promise<SpaceReport> {
  const facts = factsOf(await observer.observe(target, 'decay'));
  const members = facts.health.members.filter((member): member is Answering => member.answer !== null);
  const source = sourceAmong(members, facts);
  const { answer, label } = source;
  const contents = await PartFile.unnamed(folder, sizeOf(source), async (file) => {
    const deadline = snapshotDeadline(sizeOf(source), LEAST_STREAM_MS);
    await observer.through(target, answer, (etcd) => file.write(etcd.snapshot(deadline), signal));
    return contentsOf(file.handle, signal);
  }).catch((error: unknown) => {
    const reason = reasonOf(error);
    const need = reason.includes('etcdserver: permission denied')
      ? " A snapshot needs etcd's root role."
      : '';
    throw new UnreadError(`Cannot read the database of ${code(label)}: ${reason}.${need}`, { cause: error });
  });

  const [largest = source] = members.toSorted((a, b) => sizeOf(b) - sizeOf(a));
  const quotas = members.flatMap((member) => quotaOf(member) ?? []);
  const quota = quotas.length > 0 ? Math.min(...quotas) : null;
  const measured: Measured = {
    version: 1,
    cluster: target.name,
    observedAt: facts.observedAt,
    member: label,
    largest:
      sizeOf(largest) > MUCH_LARGER * Math.max(sizeOf(source), contents.dbSize)
        ? { member: largest.label, dbSize: sizeOf(largest) }
        : null,
    quota,
    noSpace: valueOf(facts.alarms)?.some(({ alarm }) => alarm === 'NOSPACE') ?? null,
    hasQuorum: facts.health.hasQuorum,
    growth,
    ...contents,
  };
  return withCures(measured, facts);
}

/** A healthy follower, to spare the leader. Without quorum, the voter that is furthest on. */
function sourceAmong(members: Answering[], { cluster, probes, membership }: Facts): Answering {
  const voters = members.filter(({ learner }) => !learner);
  const [source] = voters
    .filter(({ answer }) => answer.route !== 'exec')
    .sort(
      (a, b) =>
        Number(b.state === 'healthy') - Number(a.state === 'healthy') ||
        Number(a.leader) - Number(b.leader) ||
        (b.answer.status.revision ?? 0) - (a.answer.status.revision ?? 0),
    );
  if (source) return source;
  const failure = probes.find((probe) => probe.failure)?.failure?.message;
  const reason = failure ?? ('why' in membership ? membership.why : null);
  const why =
    voters.length > 0
      ? 'its members answer only through exec, which cannot stream a snapshot. Give Quorate etcd client certificates, and a direct route or the right to port-forward'
      : `no voter answers${reason ? ` (${reasonOf(reason)})` : ''}`;
  throw new UnreadError(
    `Cannot read the database of ${code(cluster ?? 'the cluster')}: ${why}. \`quorate space --snapshot FILE\` reads a snapshot, or a copy of a stopped member's \`member/snap/db\`.`,
  );
}

function sizeOf({ answer }: Answering): number {
  return answer.status.dbSize;
}
