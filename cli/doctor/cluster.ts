import { TRAITS } from '../../core/actions.js';
import type { Target } from '../../core/config/config.js';
import type { ClusterApiAccess } from '../../core/config/schema.js';
import { messageOf } from '../../core/errors.js';
import { unique } from '../../core/words.js';
import { observeClusterApi } from '../../workers/observe/cluster-api/management.js';
import type { KubeClient } from '../../workers/observe/kubernetes/client.js';
import type { KubeClients } from '../../workers/observe/kubernetes/clients.js';
import { KubeError } from '../../workers/observe/kubernetes/error.js';
import { Keyring } from '../../workers/observe/routes/keyring.js';
import { type Check, failure, ok, skipped } from './check.js';
import { checkGrant } from './rbac.js';
import type { Grant } from './rights.js';
import { checkRoutes, type Routes, works } from './routes.js';

function rolesOf({ fixes }: Target): Grant[] {
  return unique(fixes.allow.flatMap((action) => TRAITS[action].role ?? []));
}

/** `routes` are as they were found, where `checks` may show a failed one as a warning. */
export async function checkCluster(
  target: Target,
  clients: KubeClients,
): Promise<{ checks: Check[]; routes: Routes }> {
  const { clusterApi, timing } = target;
  const management = clusterApi ? await checkManagement(target, clusterApi, clients) : [];
  const { client, checks: workload } = await checkWorkload(target, clients);
  const keys = await new Keyring(clients).keysOf(target);
  const minting = keys.gap
    ? [failure('etcd certificate', keys.gap, 'Apply deploy/rbac/route-secrets.yaml, or give `etcd.cert`.')]
    : [];
  const { routes, metrics } = await checkRoutes(target, client, keys);

  const ways = [routes.direct];
  for (const route of ['port-forward', 'exec'] as const) {
    ways.push(routes[route]);
    if (client && routes[route].status !== 'skipped')
      ways.push(...(await checkGrant(client, `route-${route}`, timing.probeTimeout)));
  }
  return {
    checks: [...management, ...workload, ...minting, ...weigh(ways, routes, target), metrics],
    routes,
  };
}

/** One route is enough, so the others' faults are then only warnings. */
function weigh(ways: Check[], routes: Routes, { fixes }: Target): Check[] {
  const checks = Object.values(routes).some(works)
    ? ways.map((check): Check => (check.status === 'failed' ? { ...check, status: 'warning' } : check))
    : [...ways];
  const changesEtcd = fixes.allow.some((action) => !TRAITS[action].role);
  if (changesEtcd && !works(routes.direct) && !works(routes['port-forward'])) {
    const mend = 'Set up the direct route or the port-forward: exec is only for reading.';
    checks.push(failure('fixes', 'no route can carry the fixes that are allowed', mend));
  }
  return checks;
}

async function checkWorkload(
  target: Target,
  clients: KubeClients,
): Promise<{ client: KubeClient | null; checks: Check[] }> {
  const { probeTimeout } = target.timing;
  try {
    const client = await clients.workload(target);
    if (!client) return { client, checks: [skipped('API server', 'it needs `kubernetes` or `clusterApi`')] };
    // Unlike /version, this is closed to strangers, so it proves the login too.
    await client.call(probeTimeout, ({ groups }) => groups.getAPIVersions());
    const roles = ['read-workload' as const, ...rolesOf(target).filter((role) => role !== 'fix-management')];
    const rights = (await Promise.all(roles.map((role) => checkGrant(client, role, probeTimeout)))).flat();
    return { client, checks: [ok('API server', `${client.server} accepts the login`), ...rights] };
  } catch (error) {
    if (!(error instanceof KubeError)) throw error;
    const source = target.kubernetes ? 'the kubeconfig' : 'the kubeconfig Secret';
    const mend = `Check the server, CA and credentials in ${source}, and the way there from this host.`;
    return {
      client: null,
      checks: [failure('API server', messageOf(error), mend), skipped('rights', 'they need the API server')],
    };
  }
}

async function checkManagement(
  target: Target,
  access: ClusterApiAccess,
  clients: KubeClients,
): Promise<Check[]> {
  const { namespace, name, mintCertificate } = access;
  const { probeTimeout } = target.timing;
  const client = await clients.open(access);
  const { capiCluster } = await observeClusterApi(clients, target);
  const secrets = [
    ...(target.kubernetes ? [] : [`${name}-kubeconfig`]),
    ...(mintCertificate && !target.etcd?.cert ? [`${name}-etcd`] : []),
  ];
  const rights = await Promise.all([
    checkGrant(client, 'read-management', probeTimeout, { namespace }),
    ...secrets.map((secret) =>
      checkGrant(client, 'route-secrets', probeTimeout, { namespace, name: secret }),
    ),
    rolesOf(target).includes('fix-management')
      ? checkGrant(client, 'fix-management', probeTimeout, { namespace })
      : Promise.resolve([]),
  ]);
  return [
    capiCluster.state === 'known'
      ? ok('Cluster API', `${client.server} has the Cluster ${namespace}/${name}`)
      : failure(
          'Cluster API',
          capiCluster.why,
          'Check the kubeconfig, `namespace` and `name` of `clusterApi`.',
        ),
    ...rights.flat(),
  ];
}
