import { z } from 'zod';
import { DAY_MS, formatDuration } from './duration.js';
import { platformSchema } from './observation/kubernetes.js';
import { type Certificate, certificateSchema } from './observation/traces.js';
import type { Unchecked } from './report.js';
import type { Step } from './step.js';
import { code, listOf, plural, unique } from './words.js';

/** One cluster's certificates, as one pass saw them. */
export const certificateSightingSchema = z.object({
  cluster: z.string(),
  observedAt: z.string(),
  platform: platformSchema,
  /** Whether anything of the cluster answered. */
  reached: z.boolean(),
  certificates: z.array(certificateSchema.extend({ inUse: z.boolean() })),
  unchecked: z.array(z.object({ what: z.string(), why: z.string() })),
});
export type CertificateSighting = z.infer<typeof certificateSightingSchema>;

export interface ListedCertificate extends Certificate {
  cluster: string;
  observedAt: string;
  /** The end of an `unused` one breaks nothing: no client verifies it. */
  state: 'ok' | 'warning' | 'critical' | 'unused';
  expired: boolean;
}

/** What `certs --json` prints, and what its views are drawn from. */
export interface CertificateReport {
  version: 1;
  /** Null for a fleet. */
  cluster: string | null;
  observedAt: string;
  state: 'ok' | 'warning' | 'critical' | 'unknown';
  /** Of all that were seen, also where the lists are cut short. */
  counts: Record<'clusters' | 'unreached' | 'certificates' | 'expired' | 'expiring' | 'unchecked', number>;
  /** Soonest end first. */
  certificates: ListedCertificate[];
  unchecked: (Unchecked & { cluster: string })[];
  /** For each platform: the certificates that no handshake shows, and how to list them. */
  unseen: Step[];
}

const USES: Record<Certificate['use'], string> = {
  apiserver: 'API server',
  kubelet: 'kubelet',
  server: 'etcd server',
  peer: 'etcd peer',
  ca: "etcd's CA",
  'cluster-ca': "the cluster's CA",
  client: "Quorate's etcd client",
  kubeconfig: "Quorate's kubeconfig",
};

export function certificatesHeadline({ cluster, counts }: CertificateReport): string {
  const { certificates, expired, expiring, unreached } = counts;
  const troubles = [expired > 0 && `${expired} expired`, expiring > 0 && `${expiring} ending soon`];
  const verdict = troubles.filter(Boolean).join(', ') || 'none in use ends soon';
  const seen =
    certificates > 0 ? `${plural(certificates, 'certificate')} seen, ${verdict}.` : 'no certificate seen.';
  const missed = cluster ? 'The cluster did not answer.' : `${plural(unreached, 'cluster')} not read.`;
  return `${cluster ?? plural(counts.clusters, 'cluster')}: ${seen}${unreached > 0 ? ` ${missed}` : ''}`;
}

/** Two short lines: what it is and when it ends, then the date and the file. */
export function certificateLines(one: ListedCertificate, report: CertificateReport): [string, string] {
  const now = Date.parse(report.observedAt);
  const left = Date.parse(one.notAfter) - now;
  const age = now - Date.parse(one.observedAt);
  const place = one.node ? ` on ${code(one.node)}` : one.address ? ` at ${code(one.address)}` : '';
  const end = one.expired ? `expired ${roughly(-left)} ago` : `${roughly(left)} left`;
  const details = [
    one.notAfter.slice(0, 10),
    code(one.file ?? one.subject),
    one.state === 'unused' && (one.use === 'kubelet' ? 'no client is known to verify it' : 'not in use'),
    age > 60_000 && `seen ${roughly(age)} ago`,
  ];
  return [
    `${report.cluster ? '' : `${one.cluster}: `}${USES[one.use]}${place}, ${end}`,
    details.filter(Boolean).join(' · '),
  ];
}

/** The clusters that share a gap share a line. */
export function uncheckedCertificates({ cluster, unchecked, counts }: CertificateReport): string[] {
  const texts = unchecked.map(({ what, why }) => `${what}: ${why}`);
  const lines = unique(texts).map((text) => {
    const names = unchecked.filter((_, index) => texts[index] === text).map((gap) => code(gap.cluster));
    const some = names.length > 4 ? [...names.slice(0, 3), `${names.length - 3} more`] : names;
    return cluster ? text : `${listOf(some)}, ${text}`;
  });
  const more = counts.unchecked - unchecked.length;
  return more > 0 ? [...lines, `and ${more} more`] : lines;
}

export function roughly(ms: number): string {
  const days = Math.floor(ms / DAY_MS);
  return days >= 2 ? plural(days, 'day') : formatDuration(Math.max(1000, ms));
}
