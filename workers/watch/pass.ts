import { DEFAULT_TIMING, type Target } from '../../core/config/config.js';
import { messageOf } from '../../core/errors.js';
import { clusterStateSchema } from '../../core/incidents/state.js';
import { findings } from '../../core/metrics.js';
import { redact } from '../../core/redact.js';
import type { EarlierFollow } from '../../core/store/jobs.js';
import { isTimeout } from '../../core/store/redis.js';
import { diagnosisOf } from '../../playbooks/engine/diagnose.js';
import { factsOf } from '../../playbooks/engine/facts.js';
import { sightingOf } from '../certificate-report.js';
import type { Context } from '../context.js';
import { callsForDeepLook, depthFor } from '../incidents/depth.js';
import { type Event, isLive, type Look } from '../incidents/step.js';
import type { Depth } from '../observe/observer.js';
import { quotingSpace } from '../space/jobs.js';
import { commit } from './commit.js';

const LEASE_MS = 5000;
const ATTEMPTS = 3;

/** Joins a like look that is under way, so that a crowd costs a sick etcd one inspection. */
export const TOGETHER = { together: true };

export async function examine(
  { observer, playbooks, store }: Context,
  target: Target,
  depth: Depth,
  { together = false } = {},
): Promise<Look> {
  const observation = await (together
    ? observer.observeTogether(target, depth)
    : observer.observe(target, depth));
  if (depth === 'deep' || depth === 'decay')
    await store.sightings.saveCertificates(sightingOf(target.name, observation));
  const report = await quotingSpace(store, target, diagnosisOf(observation, playbooks));
  for (const { playbook, severity } of report.findings) findings.inc({ playbook, severity });
  return { facts: factsOf(observation), report, depth, startedAt: Date.parse(observation.observedAt) };
}

/** One look at a target, by the schedule or because the reconciler asked. It is skipped while another is under way. */
export async function watch(context: Context, target: Target): Promise<void> {
  for (let attempt = 1; ; attempt++) {
    try {
      return await context.store.leases.holding(`watch:${target.name}`, LEASE_MS, () =>
        lookNow(context, target),
      );
    } catch (error) {
      if (!isTimeout(error) || attempt === ATTEMPTS) throw error;
    }
  }
}

/** A look that must begin now, as for an alert or after a fix. */
export async function lookNow(context: Context, target: Target, follow?: EarlierFollow): Promise<void> {
  const { store, log } = context;
  const [state, alerts] = await Promise.all([
    store.incidents.state(target.name),
    store.watching.waitingAlerts(target.name),
  ]);
  const attending = alerts.length > 0 || follow !== undefined;
  // A record that is new may be one that Redis has lost.
  if (
    !target.watch &&
    !attending &&
    !state.threads.some(isLive) &&
    !(await context.copies.lost(target.name, state, clusterStateSchema))
  )
    return store.incidents.lookAt(context.group, target.name, null);

  async function look(): Promise<Event> {
    const first = await examine(
      context,
      target,
      attending && !state.dark?.joined ? 'deep' : depthFor(state, target),
    );
    return {
      kind: 'look',
      look: callsForDeepLook(state, first) ? await examine(context, target, 'deep') : first,
    };
  }

  const event = await look().catch((error: unknown): Event => {
    if (state.unable?.told === false)
      log.error({ error, cluster: target.name }, 'a cluster cannot be watched');
    return { kind: 'unable', why: redact(messageOf(error)) };
  });
  await commit(context, target, event, follow);
}

/** For a cluster that has left the config or its management cluster. */
export function forget(context: Context, { name, channel }: Pick<Target, 'name' | 'channel'>): Promise<void> {
  const fixes = { allow: [], approvers: [], approvals: 1 };
  const target = {
    name,
    channel,
    group: context.group,
    timing: DEFAULT_TIMING,
    fixes,
    watch: false,
    page: {},
  };
  return commit(context, target, { kind: 'gone', why: 'is no longer among the watched clusters' });
}
