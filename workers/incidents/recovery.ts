import { HOUR_MS } from '../../core/duration.js';
import { type Finding, type FixRequest, isTrouble } from '../../core/finding.js';
import type { Followed } from '../../core/incidents/followed.js';
import type { Condition } from '../../core/incidents/page.js';
import { nextStepOf, type Recovery } from '../../core/incidents/recovery.js';
import { openIncidentOf } from '../../core/incidents/state.js';
import { ageOf } from '../../core/observation/conditions.js';
import type { Checklist, Procedure } from '../../core/procedure.js';
import { sha256 } from '../../core/signing.js';
import { code } from '../../core/words.js';
import { advance, confirmStep, procedureFor } from '../../playbooks/procedures/index.js';
import { endRecovery, holderOf, warnOfStop } from './checklist.js';
import { isComingOrGoing, isServing, isTroubled } from './conditions.js';
import { isSameFix, planOf } from './plans.js';
import { confirmDelay, followedOf, type Look, lookAgainBy, type Step } from './step.js';

/** A checklist that has not moved for this long is looked at only once a pass, until it moves again. */
const ATTENTION_MS = HOUR_MS;
const DATA_IS_GONE = ['member-data-lost', 'data-dir-corrupt'];
/** The findings that a lost host shows. Any other cause has a repair of its own. */
const OF_A_LOSS = [...DATA_IS_GONE, 'quorum-lost', 'member-unreachable', 'control-plane-node-down'];
const [QUORUM, SIZE] = ['quorum', 'size'];

/** Whether a checklist begins as this finding's own steps do. Data that seems lost is first looked for. */
export function beginsWithChecklist({ playbook }: Finding): boolean {
  return (
    [...OF_A_LOSS, 'cluster-undersized', 'cluster-emptied'].includes(playbook) &&
    !DATA_IS_GONE.includes(playbook)
  );
}

export function startRecovery(
  step: Step,
  { thread }: Followed,
  started: Procedure,
  { facts }: Look,
  by?: string,
): void {
  const { procedure, checklist } = advance(started, facts);
  if (checklist.standing !== 'open' && !by) return;
  const held = step.state.recovery?.checklist;
  if (held) endRecovery(step, { ...held, summary: 'etcd has lost quorum. Another checklist is about that.' });
  const id = sha256(JSON.stringify([thread.key, step.now])).slice(0, 16);
  step.state.recovery = {
    id,
    threadKey: thread.key,
    procedure,
    checklist,
    warned: [],
    workedAt: by ? step.now : null,
  };
  step.timeline.push({ text: `Checklist ${code(procedure.kind)} opened. ${checklist.summary}`, by });
}

/** Ticks what the look shows to be done, and ends a procedure that is finished or has lost its premise for good. */
export function advanceRecovery(step: Step, look: Look): void {
  const { recovery } = step.state;
  if (!recovery) return;
  const before = recovery.checklist;
  Object.assign(recovery, advance(withPlanDone(step, recovery), look.facts));
  const { checklist, procedure } = recovery;
  noteTicks(step, recovery, before);

  if (procedure.ended) endRecovery(step, checklist);
  else if (isNeedless(step, recovery, look))
    endRecovery(step, { ...checklist, standing: 'stopped', summary: 'Nothing is wrong any more.' });
  else if (checklist.standing === 'stopped') warnOfStop(step, recovery, 'is on hold');
}

/** A last step that nobody confirms, or a `size` that was lowered, must not keep a whole cluster's incident open. */
function isNeedless(
  { world: { target }, now }: Step,
  { workedAt, procedure }: Recovery,
  look: Look,
): boolean {
  if (!isServing(look.facts) || isTroubled(look)) return false;
  if (workedAt === null) return true;
  const isWhole = (look.facts.health.quorum?.healthy ?? 0) >= (target.size ?? procedure.size);
  return isWhole && now - workedAt >= target.timing.rolloutStall;
}

/** Where no look shows a step, the success of its plan stands for the word of those who approved that. */
function withPlanDone(step: Step, { procedure, checklist }: Recovery): Procedure {
  const next = nextStepOf(checklist);
  if (!next?.confirmation) return procedure;
  const offer = holderOf(step)?.offers.find((each) => next.fix && isSameFix(each, next.fix));
  const stored = planOf(step, offer);
  if (stored?.state !== 'succeeded' || (offer?.endedAt ?? Infinity) < procedure.startedAt) return procedure;
  return stored.approvals.reduce((each, { user }) => confirmStep(each, next.key, user), procedure);
}

/** Whether no procedure is open, or only a replacement that cannot go on without the quorum that `started` restores. */
export function hasRoomFor({ state: { recovery } }: Step, started: Procedure): boolean {
  if (!recovery) return true;
  const isHeld = recovery.procedure.kind === 'replace-member' && recovery.checklist.standing === 'stopped';
  return isHeld && started.kind === 'restore-quorum';
}

function noteTicks(step: Step, recovery: Recovery, before: Checklist): void {
  for (const { key, title, state } of recovery.checklist.steps) {
    if (state !== 'done' || before.steps.some((each) => each.key === key && each.state === 'done')) continue;
    recovery.workedAt = step.now;
    step.timeline.push({ text: `Step done: ${title}` });
  }
}

/** Gives the incident a checklist, whose first step asks what no look can tell. `confirmed` has held for two looks. */
export function askIfLost(step: Step, look: Look, confirmed: Condition[]): void {
  const { state, now } = step;
  const losses = lossesIn(step, look, confirmed);
  if (look.facts.health.hasQuorum) state.abandoned = state.abandoned.filter((loss) => stillHolds(loss, look));
  const incident = openIncidentOf(state);
  const followed = incident && followedOf(step, incident.thread);
  if (!followed?.thread.address.channel) return;
  for (const loss of losses.filter((each) => !state.abandoned.includes(each))) {
    if (state.recovery && (loss !== QUORUM || state.recovery.procedure.kind === 'restore-quorum')) return;
    const procedure = procedureFor(look.facts, now, loss === QUORUM || loss === SIZE ? undefined : loss);
    if (!('none' in procedure) && hasRoomFor(step, procedure)) startRecovery(step, followed, procedure, look);
  }
}

/** What calls for a procedure: lost quorum or data, a member by its id, or too few voters. */
function lossesIn({ state }: Step, look: Look, confirmed: Condition[]): string[] {
  const { facts, report, startedAt } = look;
  const { joinGrace } = facts.timing;
  if (isComingOrGoing(look)) return [];
  if (facts.lastSeen?.emptied) return confirmed.includes('emptied') ? [QUORUM] : [];
  const troubles = report.findings.filter(isTrouble);
  function hasOtherCause(concerned: Finding[]): boolean {
    const causes = concerned.flatMap(({ explainedBy }) => explainedBy ?? []);
    return causes.some((cause) => !OF_A_LOSS.includes(cause));
  }

  if (facts.health.hasQuorum !== true) {
    // Silence may be a reboot or Quorate's own network. One of several API servers that says it fails is neither.
    const patience = report.controlPlane?.api === 'failing' && !state.singleNode ? 0 : joinGrace;
    const isDark = confirmed.includes('dark') && startedAt - (state.suspected.dark ?? 0) >= patience;
    const silences = troubles.filter(({ playbook }) => OF_A_LOSS.includes(playbook));
    return (confirmed.includes('quorum') || isDark) && !hasOtherCause(silences) ? [QUORUM] : [];
  }
  const { rollout } = report;
  if (rollout && !rollout.paused && !rollout.stalled) return [];
  const members = facts.health.members.filter(({ id, name, state }) => {
    const own = troubles.filter(({ member }) => member === id);
    if (own.some(({ playbook }) => DATA_IS_GONE.includes(playbook))) return state !== 'healthy';
    const isGone = name !== '' && state === 'unreachable' && ageOf(facts, 'down', id) >= joinGrace;
    return isGone && !hasOtherCause(own);
  });
  return [...members.map(({ id }) => id), ...(isUndersized(look) ? [SIZE] : [])];
}

function isUndersized({ report }: Look): boolean {
  return report.findings.some((finding) => finding.playbook === 'cluster-undersized' && isTrouble(finding));
}

function stillHolds(loss: string, { facts: { health, size, lastSeen } }: Look): boolean {
  if (loss === QUORUM) return lastSeen?.emptied !== undefined;
  if (loss === SIZE) return health.members.length < (size ?? 0);
  return health.members.some(({ id, state }) => id === loss && state !== 'healthy');
}

/** What an abandoned procedure was about, so that the incident does not ask again while that lasts. */
export function lossesOf({ kind, lost }: Procedure): string[] {
  return [...(kind === 'restore-quorum' ? [QUORUM] : []), ...lost, SIZE];
}

/** So that a step ticks within seconds. A question that nobody has answered yet has nothing to tick. */
export function lookAgainForTicks(step: Step): void {
  const { recovery } = step.state;
  if (!recovery) return;
  const { workedAt, checklist, procedure } = recovery;
  if (workedAt === null && nextStepOf(checklist)?.confirmation) return;
  if (step.now - (workedAt ?? procedure.startedAt) < ATTENTION_MS)
    lookAgainBy(step, step.now + confirmDelay(step.world.target));
}

/** The plan that does the next step, for the thread that has the checklist. */
export function fixOfNextStep({ state: { recovery } }: Step, { thread }: Followed): FixRequest | null {
  return (recovery?.threadKey === thread.key && nextStepOf(recovery.checklist)?.fix) || null;
}
