import type { Target } from '../../../core/config/config.js';
import { DAY_MS } from '../../../core/duration.js';
import { isFarBehind, isFromScratch } from '../../../core/observation/emptied.js';
import type { Member } from '../../../core/observation/etcd.js';
import { type Health, isHealthyVoter, labelOf } from '../../../core/observation/health.js';
import { nodeSchema, type Pod, podSchema } from '../../../core/observation/kubernetes.js';
import type { Layout } from '../../../core/observation/layout.js';
import type { Observation } from '../../../core/observation/observation.js';
import { type Restore, REVISION_BUMP } from '../../../core/observation/restore.js';
import { shapeOf } from '../../../core/observation/rollout.js';
import type { LastSeen } from '../../../core/observation/traces.js';
import { valueOf } from '../../../core/source.js';

/** For how long a report tells of a restore. */
const RESTORE_TOLD_MS = DAY_MS;
/** Allows for the clocks of two workers. */
const CLOCK_MARGIN_MS = 1000;
/** A revision takes a raft entry, and etcd applies entries at most 5,000 behind their commit. */
const MOST_UNAPPLIED = 10_000;
const API_SERVER_FLAGS = /^(?:etcd-|advertise-address$|bind-address$|secure-port$)/;

/**
 * The record after a look. It stays as it was without quorum, after a look that another has overtaken, and while the
 * cluster is empty.
 */
export function nextLastSeen(
  earlier: LastSeen | null,
  target: Pick<Target, 'size' | 'rebuiltAt'>,
  observation: Observation,
  health: Health,
  now: number,
): LastSeen | null {
  const before = isOfDeletedCluster(earlier, observation) ? null : earlier;
  const membership = valueOf(observation.membership);
  if (!health.hasQuorum || !health.quorum || !membership) return before;

  const revisions = health.members
    .filter(isHealthyVoter)
    .flatMap(({ answer }) => answer?.status.revision ?? []);
  const size = sizeOf(target, observation, health, before);
  const seen: LastSeen = {
    observedAt: observation.observedAt,
    savedAt: now,
    voters: health.quorum.voters,
    healthy: health.quorum.healthy,
    members: health.members.map((member) => ({
      name: labelOf(member),
      leader: member.leader,
      raftIndex: member.answer?.status.raftIndex ?? null,
    })),
    revision: revisions.length > 0 ? Math.max(...revisions) : null,
    size,
    restore: before?.restore && isRecent(before.restore, now) ? before.restore : null,
    layout: {
      ...hostsOf(observation, before?.layout),
      membership,
      departed: departedOf(membership.members, size, before?.layout),
      etcdVersion: health.members.find(isHealthyVoter)?.answer?.status.version ?? null,
    },
  };
  const restore = before && restoreBetween(before, seen, observation);
  if (before?.emptied) {
    if (Date.parse(seen.observedAt) < Date.parse(before.emptied.at) || seen.revision === null) return before;
    if (isStillEmpty(before, seen) && !isRebuilt(target, before, now))
      return { ...before, savedAt: now, emptied: { ...before.emptied, revision: seen.revision } };
    return restore ? { ...seen, restore } : seen;
  }
  if (!restore) return seen;
  // Looks run side by side, and an older one may end later. Only one that began afterwards shows a break.
  if (Date.parse(seen.observedAt) > before.savedAt + CLOCK_MARGIN_MS) {
    const { at, revision } = restore.after;
    const isEmpty =
      isFromScratch(revision, raftIndexOf(seen)) && isFarBehind(revision, restore.before.revision);
    return isEmpty && !isRebuilt(target, before, now)
      ? { ...before, savedAt: now, restore: null, emptied: { at, revision } }
      : { ...seen, restore };
  }
  // It is the slow looks that are overtaken, and only they read `kubeadm-config`.
  return before.layout && seen.layout && valueOf(observation.kubeadm)
    ? { ...before, layout: { ...before.layout, kubeadm: seen.layout.kubeadm } }
    : before;
}

/** Writes do not end it, however many. A restore does, and so does the leap back to the old data. */
function isStillEmpty(was: LastSeen, is: LastSeen): boolean {
  const revision = is.revision ?? 0;
  const isBack =
    is.layout?.membership.clusterId === was.layout?.membership.clusterId &&
    isFarBehind(was.emptied?.revision ?? 0, revision) &&
    !isFarBehind(revision, was.revision ?? 0);
  return isFromScratch(revision, raftIndexOf(is)) && !isBack;
}

/** It covers only data that was last seen before it, so one that stays in the config hides no later loss. */
function isRebuilt({ rebuiltAt }: Pick<Target, 'rebuiltAt'>, { observedAt }: LastSeen, now: number): boolean {
  const at = Date.parse(rebuiltAt ?? '');
  return Date.parse(observedAt) < at && at <= now;
}

export function isRecent({ after }: Restore, now: number): boolean {
  return now - Date.parse(after.at) < RESTORE_TOLD_MS;
}

/** The config's, else the control plane's replicas, else the largest steady size that was seen. */
export function sizeOf(
  target: Pick<Target, 'size'>,
  observation: Observation,
  health: Health,
  before: LastSeen | null,
): number | null {
  // The replicas of a control plane do not count the members of an etcd that runs elsewhere.
  const isStacked = observation.platform !== 'external' && before?.layout?.platform !== 'external';
  const replicas = isStacked ? valueOf(observation.controlPlane)?.desired : null;
  return target.size ?? (replicas || Math.max(before?.size ?? 0, steadySizeOf(observation, health)) || null);
}

/** Sizes are odd: an even count is a member on its way in or out. Dead members may be leftovers, so one at most counts. */
function steadySizeOf(observation: Observation, { quorum, hasQuorum, members }: Health): number {
  if (!quorum || !hasQuorum || shapeOf(observation) || members.some(({ name }) => !name)) return 0;
  return quorum.voters % 2 === 1 && quorum.voters - quorum.healthy <= 1 ? quorum.voters : 0;
}

function isOfDeletedCluster(seen: LastSeen | null, { capiCluster, membership }: Observation): boolean {
  const [was, is] = [seen?.layout?.capiCluster?.uid, valueOf(capiCluster)?.uid];
  // `clusterctl move` also gives a new uid, but to the same etcd.
  const clusterId = valueOf(membership)?.clusterId;
  return Boolean(was && is && was !== is && clusterId !== seen?.layout?.membership.clusterId);
}

/** Each source keeps its last good value. States and times are left out, so that a layout seldom changes. */
function hostsOf(
  { platform, nodes, pods, kubeadm, capiCluster, machines }: Observation,
  before: Layout | null | undefined,
): Omit<Layout, 'membership' | 'departed' | 'etcdVersion'> {
  const config = valueOf(kubeadm);
  const listed = valueOf(nodes)?.map((node) =>
    nodeSchema.parse({ ...node, ready: null, readyWhy: null, readySince: null, leaseRenewedAt: null }),
  );
  return {
    platform: platform === 'unknown' ? (before?.platform ?? platform) : platform,
    nodes: listed ?? before?.nodes ?? null,
    pods: valueOf(pods)?.map(trimmed) ?? before?.pods ?? null,
    kubeadm: config ? { ...config, resourceVersion: null } : (before?.kubeadm ?? null),
    capiCluster: valueOf(capiCluster) ?? before?.capiCluster ?? null,
    machines: valueOf(machines)?.map((one) => ({ ...one, conditions: [] })) ?? before?.machines ?? null,
  };
}

function trimmed({ component, namespace, name, container, node, image, flags }: Pod): Pod {
  const kept = Object.entries(flags).filter(([flag]) => component === 'etcd' || API_SERVER_FLAGS.test(flag));
  return podSchema.parse({
    component,
    namespace,
    name,
    container,
    node,
    image,
    flags: Object.fromEntries(kept),
  });
}

function departedOf(members: Member[], size: number | null, before: Layout | null | undefined): Member[] {
  const voters = members.filter(({ name, learner }) => name && !learner);
  return [...(before?.membership.members ?? []), ...(before?.departed ?? [])]
    .filter(({ name, learner }) => name && !learner && !voters.some((voter) => voter.name === name))
    .slice(0, Math.max(0, (size ?? 0) - voters.length));
}

function restoreBetween(was: LastSeen, is: LastSeen, { hashes }: Observation): Restore | null {
  if (was.revision === null || is.revision === null) return null;
  const [before, after] = [lookOf(was, was.revision), lookOf(is, is.revision)];
  const gain = after.revision - before.revision;
  const entries = raftIndexOf(is) - raftIndexOf(was);
  const isNewCluster = Boolean(before.clusterId && after.clusterId && before.clusterId !== after.clusterId);
  // With the same members and a log that goes on, a lower revision is a member that lags or is damaged.
  const fell = gain < 0 && (entries < 0 || is.voters < was.voters);
  if (!isNewCluster && !fell && gain - entries <= MOST_UNAPPLIED) return null;

  // `--mark-compacted` leaves the revision that the restore ended at, whatever has been written since.
  const marks = hashes.map(({ compactRevision }) => compactRevision).filter((mark) => mark > before.revision);
  const isBumped = gain > REVISION_BUMP * 0.9;
  const restored = isBumped ? Math.min(after.revision, ...marks) - REVISION_BUMP : after.revision;
  return { before, after, lostRevisions: restored < before.revision ? before.revision - restored : null };
}

function lookOf({ observedAt, layout }: LastSeen, revision: number): Restore['before'] {
  return { at: observedAt, clusterId: layout?.membership.clusterId ?? null, revision };
}

function raftIndexOf({ members }: LastSeen): number {
  return Math.max(0, ...members.map(({ raftIndex }) => raftIndex ?? 0));
}
