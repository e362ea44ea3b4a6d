import type { Target } from '../../core/config/config.js';
import { messageOf } from '../../core/errors.js';
import type { Member, Probe, Route } from '../../core/observation/etcd.js';
import { clip, plural, unique } from '../../core/words.js';
import { type Attempt, lineOver } from '../../workers/observe/etcd/line.js';
import { directPath, type Path } from '../../workers/observe/etcd/path.js';
import { ConnectionPool } from '../../workers/observe/etcd/pool.js';
import { survey } from '../../workers/observe/etcd/survey.js';
import type { KubeClient } from '../../workers/observe/kubernetes/client.js';
import { findEtcdPods } from '../../workers/observe/kubernetes/pods.js';
import { askByExec } from '../../workers/observe/routes/by-exec.js';
import type { Keys } from '../../workers/observe/routes/keyring.js';
import { MetricsPorts } from '../../workers/observe/routes/metrics-ports.js';
import { RollCall } from '../../workers/observe/routes/roll-call.js';
import { type Site, siteOf } from '../../workers/observe/routes/site.js';
import { type Check, failure, ok, skipped, warning } from './check.js';
import { checkMetrics } from './metrics.js';

export type Routes = Record<Route, Check>;

const MENDS: Record<Route, string> = {
  direct: 'Check `etcd.endpoints`, the certificates, and that the client port is open to this host.',
  'port-forward':
    'It needs deploy/rbac/route-port-forward.yaml, a valid client certificate, and etcd listening on 127.0.0.1.',
  exec: 'It needs deploy/rbac/route-exec.yaml, and etcdctl in the etcd pod.',
};

/** An inspection stops at the first route that works. This tries each by itself. */
export async function checkRoutes(
  target: Target,
  client: KubeClient | null,
  { credentials }: Keys,
): Promise<{ routes: Routes; metrics: Check }> {
  const { probeTimeout } = target.timing;
  const endpoints = target.etcd?.endpoints ?? [];
  const pool = new ConnectionPool();
  const attempts: Attempt[] = [];

  async function ask(path: Path, onMembers?: (members: Member[]) => void): Promise<Probe> {
    const line = { ...lineOver(path, credentials, pool, target), leadsTo: () => false, peerPort: () => null };
    const probe = await new RollCall().ask(line, onMembers);
    attempts.push({ line, probe });
    return probe;
  }

  async function direct(): Promise<Probe[] | string> {
    if (endpoints.length === 0) return 'it needs `etcd.endpoints`';
    const secure = endpoints.every((endpoint) => endpoint.startsWith('https:'));
    return survey(endpoints, secure, (endpoint, onMembers) => ask(directPath(endpoint), onMembers));
  }

  async function forwarded(sites: Site[]): Promise<Probe[] | string> {
    if (!credentials.ca && !credentials.cert && sites.some(({ localUrl }) => localUrl.startsWith('https:'))) {
      return 'it needs `etcd.ca`, `etcd.cert` and `etcd.key`, or `clusterApi.mintCertificate`';
    }
    return Promise.all(sites.map(({ clientPort }) => ask(clientPort)));
  }

  async function executed(sites: Site[]): Promise<Probe[]> {
    const roll = new RollCall();
    const asked = await roll.run([() => askByExec(roll, sites, probeTimeout)], probeTimeout);
    attempts.push(...asked);
    return asked.map(({ probe }) => probe);
  }

  try {
    const sites = await sitesOf(target, client);
    const routes = {
      direct: judge('direct', await direct()),
      'port-forward': judge('port-forward', typeof sites === 'string' ? sites : await forwarded(sites)),
      exec: judge('exec', typeof sites === 'string' ? sites : await executed(sites)),
    };
    const ports = new MetricsPorts();
    const access = {
      target,
      credentials,
      sites: () => Promise.resolve(typeof sites === 'string' ? [] : sites),
    };
    const metrics = await checkMetrics(target, attempts, (line, member) => ports.read(access, line, member));
    return { routes, metrics };
  } finally {
    pool.close();
  }
}

/** The etcd pods, or why there are none to try. */
async function sitesOf(target: Target, client: KubeClient | null): Promise<Site[] | string> {
  if (!target.kubernetes && !target.clusterApi) return 'it needs `kubernetes` or `clusterApi`';
  if (!client) return 'it needs the API server';
  try {
    const pods = await findEtcdPods(client, target);
    if (pods.length === 0) return 'this cluster has no etcd pods';
    return pods.map((pod) => siteOf(client, pod, undefined, target.timing.probeTimeout));
  } catch (error) {
    return `the etcd pods cannot be listed: ${messageOf(error)}`;
  }
}

export function works({ status }: Check): boolean {
  return status === 'ok' || status === 'warning';
}

/** `outcome` is what the members said, or why the route was not tried. */
function judge(route: Route, outcome: Probe[] | string): Check {
  const name = `route ${route}`;
  if (typeof outcome === 'string') return skipped(name, outcome);
  const answered = unique(outcome.flatMap(({ status }) => status?.memberId ?? [])).length;
  const faults = outcome.flatMap(({ endpoint, status, failure: fault }) =>
    fault && (!status || fault.kind === 'auth') ? [{ endpoint, ...fault }] : [],
  );
  const why = clip(unique(faults.map(({ message }) => message)).join('; '), 500);
  if (answered === 0 || faults.some(({ kind }) => kind === 'auth')) {
    return failure(name, why || 'no member answered', MENDS[route]);
  }
  const reached = `reaches ${plural(answered, 'member')}`;
  if (faults.length === 0) return ok(name, reached);
  const missed = unique(faults.map(({ endpoint }) => endpoint)).join(', ');
  return warning(
    name,
    `${reached}, but not ${missed}: ${why}`,
    'Run `quorate diagnose`: a member may be down.',
  );
}
