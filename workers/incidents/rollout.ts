import { marginOf } from '../../core/describe.js';
import { formatDuration, HOUR_MS } from '../../core/duration.js';
import { openIncidentOf, type RolloutRecord } from '../../core/incidents/state.js';
import { describeRollout } from '../../core/observation/rollout.js';
import { valueOf } from '../../core/source.js';
import { replyIn } from '../../core/thread.js';
import { code } from '../../core/words.js';
import type { Facts } from '../../playbooks/engine/facts.js';
import { isRolloutUnseen } from './conditions.js';
import { homeOf, type Look, type Message, type Step } from './step.js';

/** From this many rollouts at once in a channel, they share a card. */
const CROWDED = 4;
const MAX_STEPS = 100;
/** Between two Machines, or two kubeadm nodes, a rollout can look finished for a moment. */
const QUIET_PASSES = 2;
const REMIND_MS = HOUR_MS;

/** Keeps a rollout's card, its steps and its closing summary. `counted` is whether the look counts as a pass. */
export function tendRollout(step: Step, look: Look, counted: boolean): void {
  const { state, world, now } = step;
  const { report, facts } = look;
  const { rollout } = report;
  const record = state.rollout;
  if (!record) {
    if (!rollout) return;
    const key = `rollout:${world.target.name}:${now}`;
    const fresh = { card: null, steps: [], shown: '', quietPasses: 0 };
    state.rollout = { key, startedAt: now, last: rollout, states: statesOf(facts), ...fresh };
    step.boardEntry = { since: now, joined: false, over: false };
    step.timeline.push({ text: `${describeRollout(rollout)} began.` });
    return;
  }
  if (record.card === null) {
    if (!counted) return;
    // By its second pass, the clusters that began with it have had their first.
    record.card = world.rollingInChannel >= CROWDED ? 'shared' : 'own';
    step.boardEntry = { since: record.startedAt, joined: record.card === 'shared', over: false };
  }
  if (!rollout && isRolloutUnseen(facts)) return showCard(step, record, marginOf(report), { unseen: true });

  record.quietPasses = rollout ? 0 : record.quietPasses + Number(counted);
  if (rollout) record.last = rollout;
  else Object.assign(record.last, { stalled: false, idleMs: 0 });
  if (record.quietPasses < QUIET_PASSES) showCard(step, record, marginOf(report));
  else finish(step, record, look);
  noteSteps(step, record, facts);
}

export function showCard(
  step: Step,
  record: RolloutRecord,
  margin: string,
  { tookMs = null, unseen = false }: { tookMs?: number | null; unseen?: boolean } = {},
): void {
  const { state, world } = step;
  const rollout = record.last;
  const open = openIncidentOf(state);
  const incident = (tookMs === null && open && world.posted.get(open.thread.key)) || undefined;
  const minutes = Math.floor(rollout.idleMs / 60_000);
  const shown = JSON.stringify([{ ...rollout, idleMs: minutes }, margin, tookMs, unseen, incident]);
  if (shown === record.shown || record.card === null) return;
  record.shown = shown;
  if (record.card === 'shared') step.boardChanged = true;
  else {
    const cluster = world.target.name;
    const notice = { kind: 'rollout', cluster, rollout, margin, tookMs, unseen, incident } as const;
    step.messages.push({ key: record.key, address: homeOf(world.target), notice, priority: 'routine' });
  }
}

function finish(step: Step, record: RolloutRecord, { report, facts }: Look): void {
  const tookMs = step.now - record.startedAt;
  const { kind, version, done, total } = record.last;
  // Without Cluster API, nothing says how many hosts were meant to be replaced.
  const partial = kind === 'replacement' && facts.machines.state === 'absent' && done < total;
  if (!partial) record.last.done = total;
  const outcome = partial
    ? `over with ${done} of ${total} replaced`
    : `finished${version ? ` at ${version}` : ''}`;
  const text = `${step.world.target.name}: the rollout is ${outcome}, after ${formatDuration(Math.max(1000, tookMs))}. etcd ${marginOf(report)}.`;
  step.boardEntry = record.card === 'shared' ? { since: record.startedAt, joined: true, over: true } : null;
  showCard(step, record, marginOf(report), { tookMs });
  reply(step, record, 'end', { kind: 'news', tone: 'good', text, at: step.now });
  step.timeline.push({ text });
  step.state.rollout = null;
}

function reply(step: Step, { key, card }: RolloutRecord, name: string, notice: Message['notice']): void {
  const address = replyIn({ key, address: homeOf(step.world.target) });
  if (card === 'own') step.messages.push({ key: `${key}:${name}`, address, notice, priority: 'routine' });
}

/** What each Machine, Node and member is doing, in words that follow its name. */
function statesOf({ machines, nodes, health }: Facts): Record<string, string> {
  return Object.fromEntries([
    ...(valueOf(machines) ?? []).map(({ name, node, deleting, version }) => [
      `Machine ${code(name)}`,
      deleting ? 'is being deleted' : node ? `runs ${version ?? 'its Node'}` : 'is being made',
    ]),
    ...(valueOf(nodes) ?? []).map(({ name, version, cordoned }) => [
      `Node ${code(name)}`,
      cordoned ? 'is cordoned' : `runs ${version ?? 'again'}`,
    ]),
    ...health.members
      .filter(({ name }) => name)
      .map(({ name, id, learner }) => [
        `Member ${code(name)} (${code(id)})`,
        learner ? 'is a learner' : 'is a voter',
      ]),
  ]) as Record<string, string>;
}

/** The steps are one message, edited, since a post for each would use up Slack's limits. */
function noteSteps(step: Step, record: RolloutRecord, facts: Facts): void {
  const seen = { Machine: facts.machines, Node: facts.nodes, Member: facts.membership };
  const unseen = Object.entries(record.states).filter(
    ([who]) => seen[who.split(' ')[0] as keyof typeof seen].state !== 'known',
  );
  const states = { ...Object.fromEntries(unseen), ...statesOf(facts) };
  const changes = [
    ...Object.entries(states).flatMap(([who, what]) =>
      record.states[who] === what ? [] : [`${who} ${what}.`],
    ),
    ...Object.keys(record.states).flatMap((who) => (who in states ? [] : [`${who} is gone.`])),
  ];
  record.states = states;
  if (changes.length === 0) return;
  record.steps = [...record.steps, ...changes.map((text) => ({ at: step.now, text }))].slice(-MAX_STEPS);
  step.timeline.push({ text: changes.join(' ') });
  reply(step, record, 'steps', { kind: 'steps', steps: record.steps });
}

/** A paused cluster or a webhook that fails open raises no alarm, so Quorate brings up its own until they end. */
export function remindOfLooseEnds(step: Step, { report, facts }: Look): void {
  const { state, world, now } = step;
  if (report.looseEnds.length === 0) {
    if (facts.capiCluster.state !== 'failed' && facts.webhooks.state !== 'failed') state.remindedAt = null;
    return;
  }
  state.remindedAt ??= now;
  if (now - state.remindedAt < REMIND_MS) return;
  const { name } = world.target;
  const notice = {
    kind: 'news',
    tone: 'warning',
    text: `${name}: ${report.looseEnds.join(' ')}`,
    at: now,
  } as const;
  step.messages.push({
    key: `paused:${name}:${now}`,
    address: homeOf(world.target),
    notice,
    priority: 'routine',
  });
  state.remindedAt = now;
}
