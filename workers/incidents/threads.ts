import { toneOf } from '../../core/describe.js';
import { DAY_MS } from '../../core/duration.js';
import { isTrouble } from '../../core/finding.js';
import { type Followed, followedSchema } from '../../core/incidents/followed.js';
import { openIncidentOf } from '../../core/incidents/state.js';
import type { Report } from '../../core/report.js';
import type { Thread } from '../../core/thread.js';
import { isTroubled, isUnsettled } from './conditions.js';
import { keyOf } from './findings.js';
import { awaitsPlans, isFixing, withdrawAll } from './plans.js';
import { isLive, type Look, type Step } from './step.js';

/** Slack allows 50 edits a minute in all, so only this many threads about a cluster are kept up to date. */
const MAX_LIVE = 10;
/** This many that have ended are remembered, so that Re-check can bring one back to life. */
const MAX_ENDED = 10;
const MAX_FINDINGS = 30;
/** A thread that is no incident's ends after this long, whatever it shows. */
const MAX_FOLLOW_MS = DAY_MS;

export function follow(step: Step, thread: Thread, asked: Followed['asked'] = null): Followed {
  const followed = followedSchema.parse({ thread, asked, openedAt: step.now });
  step.state.threads.push(followed);
  return followed;
}

function isIncidents({ state }: Step, { thread }: Followed): boolean {
  return openIncidentOf(state)?.thread.key === thread.key;
}

/** The incident's thread and the checklist's are followed until those are over. */
export function mustStay(step: Step, followed: Followed): boolean {
  return isIncidents(step, followed) || step.state.recovery?.threadKey === followed.thread.key;
}

/** Remembers the faults that a thread shows, and when each was seen to be over. */
export function recordFindings(followed: Followed, report: Report, now: number): void {
  if (followed.asked) return;
  const troubles = report.findings.filter(isTrouble);
  const current = troubles.map(({ title, summary, ...finding }) => ({
    key: keyOf(finding),
    title,
    summary,
    endedAt: null,
  }));
  // A node's finding that has become part of one about several nodes is not over.
  const covered = troubles.flatMap(({ playbook, member, nodes = [] }) =>
    nodes.map((node) => keyOf({ playbook, member, nodes: [node] })),
  );
  const past = followed.findings
    .filter(({ key }) => !covered.includes(key) && !current.some((each) => each.key === key))
    .map((each) => ({ ...each, endedAt: each.endedAt ?? now }));

  const [lead] = troubles;
  const critical = toneOf(report) === 'critical';
  // What was taken for the cause may turn out to be a symptom.
  const standing = followed.causes.filter(
    (key) => !troubles.some((finding) => keyOf(finding) === key && finding.explainedBy),
  );
  const isNewCause =
    standing.length < Math.max(1, followed.causes.length) || (critical && !followed.wasCritical);
  if (lead && isNewCause) followed.causes = [...new Set([...standing, keyOf(lead)])];
  followed.wasCritical ||= critical && lead !== undefined;
  followed.findings = [...past, ...current].filter(
    ({ key }, index, all) => index >= all.length - MAX_FINDINGS || followed.causes.includes(key),
  );
}

/** A thread is followed for as long as it shows trouble, a live button or a promise of one. */
export function endIfSettled(step: Step, followed: Followed, look: Look): void {
  if (mustStay(step, followed) || awaitsPlans(followed, look)) return;
  const pending = followed.awaitsAge || (!followed.asked && (isTroubled(look) || isUnsettled(look)));
  if (!pending) followed.endedAt = step.now;
  else if (step.now - followed.openedAt > MAX_FOLLOW_MS) end(step, followed, 'its thread is a day old');
}

export function end(step: Step, followed: Followed, why: string): void {
  withdrawAll(step, followed, why);
  followed.endedAt = step.now;
}

/** Ends the oldest threads past the limit. Those that must stay, and one whose fix is running, are left. */
export function endSurplus(step: Step): Followed[] {
  const live = step.state.threads.filter((each) => isLive(each) && !mustStay(step, each));
  const surplus = live.slice(0, -MAX_LIVE).filter((each) => !isFixing(step, each));
  for (const followed of surplus) end(step, followed, 'newer threads follow this cluster');
  return surplus;
}

export function forgetOldThreads({ state }: Step): void {
  const ended = state.threads.filter(
    (each) => !isLive(each) && each.thread.key !== state.incident?.thread.key,
  );
  const forgotten = ended.slice(0, -MAX_ENDED);
  state.threads = state.threads.filter((each) => !forgotten.includes(each));
}
