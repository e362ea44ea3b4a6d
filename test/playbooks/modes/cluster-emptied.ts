import { describe, expect, test } from '@jest/globals';
import { headline, toneOf } from '../../../core/describe.js';
import { healthOf } from '../../../core/observation/health.js';
import type { Observation } from '../../../core/observation/observation.js';
import type { LastSeen } from '../../../core/observation/traces.js';
import type { Report } from '../../../core/report.js';
import { known } from '../../../core/source.js';
import { diagnosisOf } from '../../../playbooks/engine/diagnose.js';
import { factsOf } from '../../../playbooks/engine/facts.js';
import { conditionsOf } from '../../../workers/incidents/conditions.js';
import { nextLastSeen } from '../../../workers/observe/etcd/last-seen.js';
import { ago, CLUSTER_ID, idOf, observation, probe, status } from '../../support/observations.js';
import { kubeadmOf } from '../../support/static-pods.js';
import { backup, KUBEADM, Run, serving, silent, UNSEEN, whyNone } from '../procedures/support.js';

const MINUTE = 60_000;

function at(revision: number, raftIndex: number, hosts = [1, 2, 3], more = {}) {
  const look = serving(hosts, { ...KUBEADM, revision, size: 3, ...more });
  for (const { status } of look.probes.slice(0, hosts.length)) status!.raftIndex = raftIndex;
  return look;
}

const FULL = at(5000, 6000);

/** The last of these looks, which follow one at the full cluster ten minutes ago, a minute apart. */
function after(looks: Observation[], target = {}): Observation {
  const lastSeen = [FULL, ...looks].reduce<LastSeen | null>((seen, look, index) => {
    const observedAt = ago((10 - index) * MINUTE);
    return nextLastSeen(seen, target, { ...look, observedAt }, healthOf(look), Date.parse(observedAt));
  }, null);
  return { ...looks.at(-1)!, lastSeen };
}

describe('cluster-emptied', () => {
  const alone = at(300, 320, [1], { nodes: known([]) });

  test.each([
    ['whole', [at(1, 8)]],
    ['alone', [alone]],
    ['with a new id', [at(1, 4, [1], { clusterId: 'abc' })]],
    ['and written to past its old revision', [alone, at(2400, 2500), at(4000, 4100), at(7000, 7100)]],
    ['and stopped', [alone, observation({ ...UNSEEN, probes: silent('refused', 1, 2, 3) })]],
  ])('%s, it is critical, pages and is restored', (_, looks) => {
    const seen = after(looks);
    const report = diagnosisOf(seen);
    expect([toneOf(report), headline(report)]).toEqual(['critical', 'prod: etcd CAME BACK EMPTY.']);
    expect(conditionsOf({ facts: factsOf(seen), report, startedAt: 0 })).toContain('emptied');
    expect(new Run(seen).checklist).toMatchObject({
      procedure: 'restore-quorum',
      standing: 'open',
      loss: expect.stringContaining('no usable backup'),
    });
  });

  test('leads the headline, and no fix is offered for a component that has lost its Lease with the data', () => {
    const pods = {
      'kube-scheduler-cp1': { startedAt: ago(60 * MINUTE) },
      'kube-scheduler-cp2': null,
      'kube-scheduler-cp3': null,
    };
    const stuck = kubeadmOf({ pods, leaderless: ['kube-scheduler'] });
    const fixesIn = ({ findings }: Report) => findings.flatMap(({ fix }) => fix?.action ?? []);
    expect(fixesIn(diagnosisOf(stuck))).toEqual(['restart-component']);

    const report = diagnosisOf({ ...stuck, lastSeen: after([alone]).lastSeen });
    expect([headline(report), fixesIn(report)]).toEqual(['prod: API up, etcd CAME BACK EMPTY.', []]);
  });

  test.each([
    ['a restore of an old backup', [at(100, 8)], {}],
    ['a forced new cluster', [at(4990, 5990, [1])], {}],
    ['a restore after it', [alone, at(1e9 + 4000, 4, [1])], {}],
    ['the return of the old data', [alone, at(5001, 6010)], {}],
    ['a rebuild that the config accepts', [alone, alone, alone], { rebuiltAt: ago(7.5 * MINUTE) }],
  ])('is not found in %s', (_, looks, target) => {
    expect(after(looks, target).lastSeen?.emptied).toBeUndefined();
  });

  test.each([20, -20])('is not hidden by a `rebuiltAt` of %i minutes ago', (minutes) => {
    expect(after([alone], { rebuiltAt: ago(minutes * MINUTE) }).lastSeen?.emptied).toBeDefined();
  });

  test('is restored on its old hosts, from the last backup that has the data', () => {
    const backups = known([
      backup('overtaken', 6000, MINUTE),
      backup('empty', 200, 9.5 * MINUTE, { clusterId: CLUSTER_ID }),
      backup('good', 4000, 60 * MINUTE, { clusterId: CLUSTER_ID }),
    ]);
    const run = new Run({ ...after([{ ...at(1, 4, [1], { clusterId: 'abc' }) }]), backups });
    expect(run.checklist.loss).toMatch(/backup `good`.*At least 1000 revisions/);
    expect(run.press('U1').press('U1').next?.key).toBe('gone');
    expect(run.press('U2').pressOn().next?.key).toBe('start');
    expect(run.done).toEqual(expect.arrayContaining(['fence', 'stop', 'restore']));
    const restored = at(1e9 + 4000, 4, [11], { clusterId: 'def' });
    expect(run.look(after([alone, restored])).done).toContain('start');
    expect(run.checklist.steps.map(({ title }) => title)).toContain('Join cp3');
  });

  test('prefers a member that kept its data, and restores nothing while one serves it', () => {
    function beside(read: boolean) {
      const kept = probe(3, { status: status(3, { revision: 5000, leader: null }), read });
      return after([at(300, 320, [1], { probes: [kept] })]);
    }
    expect(new Run(beside(false)).procedure.from).toMatchObject({ kind: 'survivor', member: idOf(3) });
    expect(whyNone(beside(true))).toContain('stop the empty members');
  });

  test('stops a restore that was open before, and its own once the data is back or it is accepted', () => {
    const dark = after([observation({ ...UNSEEN, probes: silent('refused', 1, 2, 3) })]);
    expect(new Run(dark).look(after([alone])).procedure).toMatchObject({
      restored: null,
      ended: { summary: expect.stringContaining('come back empty') },
    });
    for (const over of [after([alone, FULL]), after([alone, alone], { rebuiltAt: ago(9 * MINUTE) })])
      expect(new Run(after([alone])).look(over).procedure).toMatchObject({
        restored: null,
        ended: { standing: 'stopped' },
      });
  });
});
