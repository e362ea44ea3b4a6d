import type { Target } from '../../../core/config/config.js';
import { within } from '../../../core/deadline.js';
import { fillingOf } from '../../../core/growth.js';
import { type Conditions, conditionsOf } from '../../../core/observation/conditions.js';
import { controlPlaneConditionsOf } from '../../../core/observation/control-plane.js';
import { healthOf, isHealthyVoter } from '../../../core/observation/health.js';
import type { Observation } from '../../../core/observation/observation.js';
import { valueOf } from '../../../core/source.js';
import type { Store } from '../../../core/store/store.js';
import type { LastSeenCopies } from './last-seen-copies.js';
import { isRecent, nextLastSeen, sizeOf } from './last-seen.js';

export type History = Pick<Store, 'ages' | 'sightings' | 'history'>;

/**
 * Records this pass, and returns what earlier ones add to it. With Redis away nothing has an age,
 * which blocks a fix but lets one that has run be verified.
 */
export async function recall(
  history: History | undefined,
  target: Target,
  observation: Observation,
  copies?: LastSeenCopies,
): Promise<Pick<Observation, 'ages' | 'lastSeen' | 'size' | 'restore'>> {
  const { name, timing } = target;
  async function attempt<T>(work: Promise<T> | undefined): Promise<T | null> {
    return work ? within(timing.probeTimeout, 'Redis', work).catch(() => null) : null;
  }

  // One missed pass is no gap in watching. Two are.
  const gap = 2 * timing.watchInterval + 4 * timing.probeTimeout;
  const [stored, ...ages] = await Promise.all([
    attempt(history?.sightings.lastSeen(name).then((seen) => ({ seen }))),
    ...scopesOf(observation).map(([scope, conditions]) =>
      attempt(history?.ages.track(`${name}:${scope}`, conditions, gap)),
    ),
  ]);
  const inRedis = stored?.seen ?? null;
  const before = copies ? await copies.latest(name, inRedis) : inRedis;
  const health = healthOf(observation);
  const now = Date.now();
  const seen = nextLastSeen(before, target, observation, health, now);
  const size = sizeOf(target, observation, health, seen);
  const healthy = health.members.filter(isHealthyVoter).length;
  const isWhole = !seen?.emptied && healthy >= Math.max(size ?? 1, health.members.length);
  if (seen) {
    // A record that could not be read is not overwritten by one that knows less. Whatever is written of this look
    // follows on the same connection, so nothing need wait for the reply.
    if (stored && seen !== before)
      history?.sightings.saveLastSeen(name, seen, inRedis).catch(() => undefined);
    await copies?.keep(name, seen, !isWhole);
  }
  return {
    lastSeen: isWhole ? null : seen,
    size,
    restore: seen?.restore && isRecent(seen.restore, now) ? seen.restore : null,
    ages: Object.fromEntries(ages.flatMap((scope) => Object.entries(scope ?? {}))),
  };
}

/** With Redis away, nothing is known of growth. */
export async function recallFilling(
  store: History | undefined,
  { name, watch, timing }: Target,
): Promise<Pick<Observation, 'filling'>> {
  if (!store || !watch) return {};
  const history = await within(timing.probeTimeout, 'Redis', store.history.read(name)).catch(() => null);
  const filling = history && fillingOf(history, Date.now());
  return filling ? { filling } : {};
}

/** Tracking a scope ends every condition left out of it, so a scope whose source did not answer is left alone. */
function scopesOf(observation: Observation): [string, Conditions][] {
  const members: Conditions = {};
  const rollout: Conditions = {};
  for (const [name, holds] of Object.entries(conditionsOf(observation)))
    (name.startsWith('rollout:') ? rollout : members)[name] = holds;

  const { membership, machines, nodes, controlPlane } = observation;
  const clusterId = valueOf(membership)?.clusterId;
  const scopes: [string, Conditions][] = clusterId ? [[clusterId, members]] : [];
  if ([machines, nodes, controlPlane].every(({ state }) => state !== 'failed'))
    scopes.push(['rollout', rollout]);
  if (nodes.state === 'known') scopes.push(['control-plane', controlPlaneConditionsOf(observation)]);
  return scopes;
}
