import { isTrouble } from './finding.js';
import type { ApiStanding } from './observation/api-standing.js';
import { restartingServersOf } from './observation/control-plane.js';
import { describeFaults, describeNodes, type Fault, faultsOf, isOutage } from './observation/faults.js';
import { labelOf } from './observation/names.js';
import { describeRestore } from './observation/restore.js';
import { describeRollout } from './observation/rollout.js';
import { describeQuorum } from './quorum.js';
import type { MemberReport, Report } from './report.js';
import { capitalised, code, formatBytes, listOf, unique } from './words.js';

/** The line for a lock screen: impact and margin, before any cause. */
export function headline(report: Report): string {
  if (isPaste(report)) return `Pasted text: ${pasteState(report)}.`;
  const { cluster, rollout, verdict, writable, lastKnown = [] } = report;
  const api = apiStandingIn(report);
  const impact = [api && API_STATES[api], etcdState(report)].filter(Boolean).join(', ');
  // When the API or etcd has stopped, or the data is gone, all else follows from that.
  const hasStopped =
    faultsIn(report).some(({ kind }) => kind === 'api') || writable === false || isEmptied(report);
  const faults = hasStopped || verdict === 'no-quorum' ? [] : faultsIn(report);
  const outage = faults.some(isOutage);
  const sentences = [
    outage && inBrief(faults),
    impact,
    faults.length > 0 && !outage && inBrief(faults),
    faults.length === 0 && !hasStopped && lastKnown.length > 0 && `Last known: ${inBrief(lastKnown)}`,
    faults.length + lastKnown.length === 0 && !hasStopped && restartIn(report),
    rollout && describeRollout(rollout),
  ];
  return `${cluster ?? 'Pasted text'}: ${sentences.filter(Boolean).join('. ')}.`;
}

/** The worst, and how many others there are. */
function inBrief(faults: Fault[]): string {
  const [worst = '', ...others] = describeFaults(faults);
  return `${capitalised(worst)}${others.length > 0 ? ` (+${others.length} more)` : ''}`;
}

/** A paste shows a few objects from an unknown time, so there only findings count. */
export function faultsIn(report: Report): Fault[] {
  return report.controlPlane && !isPaste(report) ? faultsOf(report.controlPlane) : [];
}

/** Says which API servers are on their way back, or is null if none is. */
export function restartIn(report: Report): string | null {
  const nodes = isPaste(report) ? [] : restartingServersOf(report.controlPlane?.nodes ?? []);
  return nodes.length > 0 ? `API server not ready yet on ${describeNodes(nodes)}` : null;
}

function apiStandingIn({ controlPlane, api }: Report): ApiStanding | null {
  return controlPlane ? controlPlane.api : (api?.state ?? null);
}

export function restoreIn({ restore }: Report): string[] {
  return restore ? [describeRestore(restore)] : [];
}

/** What a green light does not vouch for, or null if it covers the whole control plane. */
export function blindSpots({ controlPlane }: Report): string | null {
  return controlPlane?.notChecked.length ? listOf(controlPlane.notChecked) : null;
}

/** The sentence that goes with a green light. */
export function caveatOf(report: Report): string | null {
  const parts = !isPaste(report) && toneOf(report) === 'good' && blindSpots(report);
  return parts ? `Not checked: ${parts}.` : null;
}

/** A replayed Observation names its cluster, and reads as the inspection did. */
export function isPaste({ origin, cluster }: Report): boolean {
  return origin === 'paste' && cluster === null;
}

function pasteState(report: Report): string {
  const top = report.findings.find(isTrouble);
  if (top) return top.confidence === 'confirmed' ? top.title : `${top.title} (${top.confidence})`;
  if (matchesNothing(report) && !hasUnknownFailure(report)) return 'nothing known matches';
  if (report.quorum && (report.verdict === 'no-quorum' || report.writable === false))
    return etcdState(report);
  const [hint] = report.findings;
  if (hasUnknownFailure(report))
    return `something failed, and its cause is unknown${hint ? `. Hint to check: ${hint.title}` : ''}`;
  if (hint) return `no clear fault. Hint to check: ${hint.title}`;
  return `no known fault in ${report.recognised.length > 0 ? `the ${listOf(report.recognised)}` : 'it'}`;
}

/** Whether a paste held no known kind of output, and no line that a playbook knows. */
export function matchesNothing(report: Report): boolean {
  const { recognised, findings, setAside } = report;
  return isPaste(report) && recognised.length + findings.length + setAside.length === 0;
}

/** Whether a paste shows a fatal line or a failed command, and no playbook knows why. */
export function hasUnknownFailure({ unexplained = [] }: Report): boolean {
  return unexplained.length > 0;
}

const API_STATES: Record<ApiStanding, string> = {
  up: 'API up',
  'partly-up': 'API partly up',
  failing: 'API NOT READY',
  down: 'API DOWN',
  expired: 'API DOWN (certificate expired)',
  'address-down': 'API ADDRESS DOWN (a server behind it is up)',
  unreachable: 'API UNREACHABLE from here',
  unchecked: 'API cannot be checked',
};

/** The state of etcd in a few words, for a card or a list that says what it is about. */
export function marginOf(report: Report): string {
  return report.quorum ? etcdState(report).replace(/^etcd /, '') : 'cannot be seen';
}

export function isUndersized({ quorum, size }: Report): boolean {
  return quorum !== null && quorum.voters < (size ?? 0);
}

function isEmptied({ findings }: Report): boolean {
  return findings.some(({ playbook }) => playbook === 'cluster-emptied');
}

function etcdState(report: Report): string {
  const { verdict, quorum, alarms, api, members, controlPlane, size, rollout } = report;
  if (isEmptied(report)) return 'etcd CAME BACK EMPTY';
  if (!quorum && api?.state !== 'up') return 'cannot see etcd';
  if (!quorum)
    return controlPlane?.etcdHidden
      ? 'etcd not checked'
      : 'so etcd serves it, but its members cannot be seen';
  if (verdict === 'no-quorum') {
    // None is healthy without quorum, so the count that helps is of those that answer.
    const up = members.filter(({ learner, state }) => !learner && state === 'unhealthy').length;
    return `etcd has NO QUORUM, ${up}/${quorum.voters} voters up, needs ${quorum.needed}`;
  }
  if (verdict === 'unknown')
    return `cannot tell whether etcd has quorum, 0/${quorum.voters} voters confirmed`;
  // A voter that could not be asked may well be the spare.
  const isUnsure = members.some(({ learner, state }) => !learner && state === 'unknown');
  const margin =
    quorum.healthy < quorum.needed || isUnsure
      ? `has quorum, only ${quorum.healthy}/${quorum.voters} voters confirmed`
      : describeQuorum(quorum);
  const raised = unique(alarms?.map(({ alarm }) => alarm) ?? []);
  const wanted = isUndersized(report) && !rollout ? `, should have ${size}` : '';
  return `etcd ${margin}${wanted}${raised.length > 0 ? `, NOT WRITABLE (${raised.join(', ')})` : ''}`;
}

export type Tone = 'good' | 'warning' | 'critical' | 'unknown';

/** Unknown is never good. */
export function toneOf(report: Report): Tone {
  const { verdict, writable, findings, api, lastKnown = [] } = report;
  const plane = isPaste(report) ? undefined : report.controlPlane;
  const isDown = plane ? plane.state === 'down' : api && api.state !== 'up' && verdict !== 'unknown';
  if (isDown || writable === false || findings.some(({ severity }) => severity === 'critical'))
    return 'critical';
  if (lastKnown.some(isOutage)) return 'critical';
  if (plane?.state === 'degraded' || findings.some(isTrouble) || lastKnown.length > 0) return 'warning';
  // A paste seldom shows every member, so `degraded` says little there.
  if (verdict === 'degraded' && !isPaste(report)) return 'warning';
  // Where only etcd is configured, it is all that green speaks of.
  return (plane?.api ? plane.state : verdict) === 'healthy' ? 'good' : 'unknown';
}

export function showsTrouble(report: Report): boolean {
  return ['warning', 'critical'].includes(toneOf(report));
}

export function memberRole({ state, leader, learner }: MemberReport): string {
  return `${state}${leader ? ', leader' : ''}${learner ? ', learner' : ''}`;
}

export function memberDetails(member: MemberReport): string {
  const address = member.state === 'healthy' ? undefined : (member.clientUrls[0] ?? member.peerUrls[0]);
  return [
    code(member.id),
    member.name !== '' && member.name !== labelOf(member) && `member ${code(member.name)}`,
    address && code(address),
    member.version && `v${member.version}`,
    member.dbSize !== null && formatBytes(member.dbSize),
    member.node && `Node ${code(member.node)}`,
    member.machine && `Machine ${code(member.machine)}`,
    member.problem,
  ]
    .filter(Boolean)
    .join(' · ');
}

export function routesUsed({ members }: Report): string[] {
  return unique(members.flatMap(({ route }) => route ?? []));
}

/** One line for each reason, since a dead API server fails many sources in the same way. */
export function uncheckedLines({ unchecked }: Report): string[] {
  return unique(unchecked.map(({ why }) => why)).map((why) => {
    const sources = unchecked.filter((each) => each.why === why).map(({ what }) => what);
    return `${listOf(sources)}: ${why}`;
  });
}
