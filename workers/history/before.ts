import { describeChanges, labelOfChanges } from '../../core/changes.js';
import { HOUR_MS } from '../../core/duration.js';
import { isTrouble } from '../../core/finding.js';
import type { Mark } from '../../core/history.js';
import type { Incident } from '../../core/incidents/state.js';
import { isCrashLooping, staticPodsOf } from '../../core/observation/components.js';
import { SLOW_FAULTS } from '../incidents/depth.js';
import type { Look, Step } from '../incidents/step.js';
import { restartOf } from './changes.js';

export const BEFORE_MS = HOUR_MS;

/** Gives an incident the changes of the hour before, and notes them in the timeline. */
export function noteChangesBefore(step: Step, incident: Incident, { facts, report }: Look): void {
  const { changes, calmAt } = step.state.recording;
  const found = report.findings.filter(isTrouble).map(({ playbook }) => playbook);
  const crashes = staticPodsOf(facts)
    .filter((pod) => isCrashLooping(pod, facts))
    .map(restartOf);

  /** What came after the last calm look is the fault or follows from it. Some faults also show between calm looks. */
  function isOwnFault({ at, kind, text }: Mark): boolean {
    // A new version that brings a fault with it is what the reader most needs to hear of.
    if (kind === 'version') return at > calmAt && found.includes('version-skew');
    return at > calmAt || crashes.includes(text) || (kind === 'leader' && found.includes('leader-flapping'));
  }

  const earlier = changes.filter((change) => step.now - change.at <= BEFORE_MS && !isOwnFault(change));
  const before = { at: step.now, worsened: incident.openedAt < step.now, changes: earlier };
  incident.before = earlier.length > 0 ? before : null;
  if (incident.before) step.timeline.push({ text: labelOfChanges(before) + describeChanges(before) });
}

/** A warning about a certificate can keep an incident open for weeks, and the next fault then opens none of its own. */
export function isFirstAcuteFault({ state }: Step, { known }: Incident, { startedAt }: Look): boolean {
  const slow = [...SLOW_FAULTS, 'certificate'];
  return (
    state.recording.calmAt < startedAt &&
    known.length > 0 &&
    known.every((key) => slow.includes(key.split(' ')[0] ?? ''))
  );
}
