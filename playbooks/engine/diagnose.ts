import type { Finding, FixRequest, ProposedFix } from '../../core/finding.js';
import type { Observation } from '../../core/observation/observation.js';
import { type Report, reportOf } from '../../core/report.js';
import { absent, valueOf } from '../../core/source.js';
import { stepText } from '../../core/step.js';
import { unique } from '../../core/words.js';
import { type Facts, factsOf } from './facts.js';
import { blockersOf, rule } from '../guards/registry.js';
import { TLS_FAILURES } from '../guards/peer-tls.js';
import { LOOK_ALIKES, lookAlikesIn } from './harmless.js';
import { seenBy } from './match.js';
import type { Playbook } from './playbook.js';
import { hostsOf, rank } from './rank.js';
import { PLAYBOOKS } from '../registry.js';

/** Findings, root cause first, each followed by the symptoms that it explains. */
export function diagnose(observation: Observation, playbooks: readonly Playbook[] = PLAYBOOKS): Finding[] {
  const facts = factsOf(observation);
  const lines = valueOf(facts.logs) ?? [];
  const withoutLogs = { ...facts, logs: absent('a playbook sees only the lines of its own signals') };
  const detected = playbooks.flatMap((playbook) =>
    playbook
      .detect(playbook.readsAllLogs ? facts : withoutLogs, seenBy(playbook.signals, lines))
      .map((detection) => ({ playbook, detection, hosts: hostsOf(detection, facts) })),
  );
  return rank(detected, facts).map(({ playbook, detection, cause }, index) => ({
    playbook: playbook.id,
    title: detection.title ?? playbook.title,
    severity: detection.severity,
    confidence: detection.confidence,
    member: detection.member ?? null,
    nodes: [detection.node ?? []].flat(),
    summary: detection.summary,
    evidence: detection.evidence,
    setAside: [...(detection.setAside ?? []), ...(index === 0 ? lookAlikesIn(lines) : [])],
    steps: detection.steps.map(stepText),
    instructions: detection.steps,
    avoid: [...(detection.avoid ?? []), ...playbook.avoid],
    references: playbook.references,
    explainedBy: cause?.id ?? null,
    // A fix would mend a part of the empty cluster, which the restore is to replace.
    fix: detection.fix && !facts.lastSeen?.emptied ? propose(detection.fix, facts) : null,
  }));
}

export function diagnosisOf(observation: Observation, playbooks: readonly Playbook[] = PLAYBOOKS): Report {
  const findings = diagnose(observation, playbooks);
  return {
    ...reportOf(observation, findings),
    setAside: findings.length > 0 ? [] : lookAlikesIn(valueOf(observation.logs) ?? []),
  };
}

/** The literal text that makes a log line worth keeping. */
export function signaturesOf(playbooks: readonly Playbook[] = PLAYBOOKS): string[] {
  const ofPlaybooks = playbooks.flatMap(({ signals }) => Object.values(signals).flat());
  return unique([...ofPlaybooks, ...LOOK_ALIKES, ...TLS_FAILURES].map(({ literal }) => literal));
}

function propose(request: FixRequest, facts: Facts): ProposedFix {
  const blockedBy = blockersOf(rule(request, facts).checks);
  return { ...request, ready: blockedBy.length === 0, blockedBy };
}
