import { HOUR_MS } from '../../core/duration.js';
import type { ClusterState, Roster } from '../../core/incidents/state.js';
import { isHealthyVoter } from '../../core/observation/health.js';
import type { Rollout } from '../../core/observation/rollout.js';
import { valueOf } from '../../core/source.js';
import type { Facts } from '../../playbooks/engine/facts.js';

/** A new cluster that is still not complete after this long may be in use, and pages like any other. */
const PROVISIONING_MS = HOUR_MS;

interface Host {
  id: string;
  started: boolean;
  working: boolean;
}

/** The rollout that a look shows, with what only earlier looks can tell. It changes `state`. */
export function rolloutWithHistory(
  state: ClusterState,
  facts: Facts,
  shown: Rollout | null,
  now: number,
): Rollout | null {
  // The members that come and go in a repair are no rollout.
  if (isRepairing(state) && !state.rollout) Object.assign(state, { memberRoster: null, nodeRoster: null });
  const churn = followChurn(state, facts, now);
  const seen = shown?.kind === 'upgrade' ? shown : (churn ?? shown);
  if (!seen) return null;
  if (seen.paused) state.pausedAt = now;

  // Cluster API's own times do not start again when a rollout is resumed.
  const rollout = { ...seen, stalled: seen.stalled && now - state.pausedAt >= facts.timing.rolloutStall };
  const { last, startedAt = now } = state.rollout ?? {};
  // Cluster API calls a cluster initialized as soon as its first Machine is up.
  if (last?.kind === 'provisioning' && now - startedAt < PROVISIONING_MS)
    return { ...rollout, kind: 'provisioning' };
  // The tail of an upgrade, when only one version is left, is still that upgrade.
  if (last?.kind === 'upgrade' && rollout.kind !== 'upgrade')
    return { ...rollout, kind: 'upgrade', version: last.version, done: Math.max(last.done, rollout.done) };
  return rollout;
}

/** A rollout that removes each member first gets a checklist too. That is a repair only once somebody takes it up. */
function isRepairing({ recovery }: ClusterState): boolean {
  if (!recovery) return false;
  const { kind, lost, confirmed } = recovery.procedure;
  return kind === 'restore-quorum' || lost.length > 0 || Object.keys(confirmed).length > 0;
}

/**
 * Without Cluster API, a replacement that changes no version shows only as members that come and go or, on
 * kops, whose members keep their ids, as Nodes that do. It changes the rosters in `state`.
 */
function followChurn(state: ClusterState, facts: Facts, now: number): Rollout | null {
  const cluster = valueOf(facts.membership)?.clusterId;
  if (facts.machines.state !== 'absent' || !cluster || !facts.health.hasQuorum) return null;
  const members = facts.health.members.map((member) => ({
    id: member.id,
    started: member.name !== '',
    working: isHealthyVoter(member),
  }));
  const nodes = valueOf(facts.nodes)
    ?.filter(({ controlPlane }) => controlPlane)
    .map(({ name, createdAt, ready }) => ({
      id: `${name} ${createdAt}`,
      started: true,
      working: ready !== false,
    }));
  const whole = members.every(({ working }) => working);

  function follow(key: 'memberRoster' | 'nodeRoster', hosts: Host[], cluster: string): Rollout | null {
    const settled = hosts.flatMap(({ id, started }) => (started ? id : [])).sort();
    const listed = hosts.map(({ id, started }) => `${id} ${started}`).sort();
    const atRest = { cluster, settled, now: listed, changedAt: now };
    const before = state[key];
    state[key] = atRest;
    if (before?.cluster !== cluster || before.settled.join() === settled.join()) return null;
    // Growing back to its size is no rollout. A repair may be over before kubeadm has labelled the last Node.
    const isSized = key === 'memberRoster' || facts.platform !== 'external';
    if (isSized && !state.rollout && before.settled.length < (facts.size ?? 0)) return null;

    const roster = before.now.join() === listed.join() ? before : { ...before, now: listed, changedAt: now };
    const rollout = progressOf(roster, hosts, now, facts.timing.rolloutStall);
    // With etcd whole, it is over once all are new, or once nothing has changed for `rolloutStall`.
    if (whole && rollout.stalled) return null;
    if (!whole || rollout.done < rollout.total) state[key] = roster;
    // A host that leaves, with none in its place, is no rollout. It may yet be the start of one.
    const anyNew = hosts.some(({ id }) => !roster.settled.includes(id));
    return anyNew || state.rollout ? rollout : null;
  }

  const byMembers = follow('memberRoster', members, cluster);
  const byNodes = nodes ? follow('nodeRoster', nodes, cluster) : null;
  return byMembers ?? byNodes;
}

function progressOf({ settled, changedAt }: Roster, hosts: Host[], now: number, stallMs: number): Rollout {
  const gone = settled.filter((id) => !hosts.some((host) => host.id === id)).length;
  const come = hosts.filter(({ id, working }) => working && !settled.includes(id)).length;
  const idleMs = now - changedAt;
  const progress = { done: Math.min(gone, come), total: settled.length, idleMs, stalled: idleMs >= stallMs };
  return { kind: 'replacement', version: null, paused: false, ...progress };
}
