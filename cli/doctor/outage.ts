import { z } from 'zod';
import { ACTIONS, type Action, TRAITS } from '../../core/actions.js';
import type { Config, Target } from '../../core/config/config.js';
import { mainNameOf } from '../../core/config/schema.js';
import { valueOf } from '../../core/source.js';
import { listOf } from '../../core/words.js';
import { type ControlPlane, whyNoEtcd } from '../../playbooks/platforms/client-certificate.js';
import type { KubeClients } from '../../workers/observe/kubernetes/clients.js';
import { TOKEN_NOTICE_MS } from '../init/account.js';
import { readControlPlane } from '../init/control-plane.js';
import { type Check, skipped, warning } from './check.js';
import { type Routes, works } from './routes.js';

const claimsSchema = z.object({
  sub: z.string().startsWith('system:serviceaccount:'),
  iat: z.number(),
  exp: z.number(),
});

/** What works today, and would not when it is needed. */
export async function checkOutage(
  target: Target,
  routes: Routes,
  clients: KubeClients,
  { clusters }: Config,
): Promise<Check[]> {
  // A kops cluster's second etcd takes its access from the first.
  if (target.name !== mainNameOf(target.name)) return [];
  const login = target.kubernetes && (await clients.open(target.kubernetes)).login;
  const token = checkToken(login?.user.token, Date.now());
  if (target.etcd?.endpoints.length) return token;

  const isListed = clusters.some(({ name }) => name === target.name);
  // A discovered cluster cannot have endpoints, so the port-forward is the best that it can do.
  if (!isListed && works(routes['port-forward'])) return token;
  const plane = valueOf(await readControlPlane(clients, target));
  return [...token, checkReach({ name: target.name, isListed }, routes, plane)];
}

/** What is lost for want of a direct route. */
export function checkReach(
  { name, isListed }: { name: string; isListed: boolean },
  routes: Routes,
  plane: ControlPlane | undefined,
): Check {
  const why = plane && whyNoEtcd(plane);
  if (why) return skipped('outage', `there is no etcd to reach, since ${why}`);
  if (Object.values(routes).every(({ status }) => status === 'skipped')) {
    const mend = 'Give `etcd.endpoints` and a client certificate.';
    return warning('etcd', 'there is no route to try, so quorum will be unknown', mend);
  }

  const blocked = blockedFixes(routes);
  const blind = 'etcd is reached only through the API server, so once quorum is lost no member can be seen';
  const fixes = `. Even now no backup can be made, and these fixes cannot run: ${listOf(blocked)}`;
  const mend = isListed
    ? `Give it \`etcd.endpoints\` and a client certificate: \`quorate init --certificate ${name}\` prints how.`
    : 'Set `clusterApi.mintCertificate` for the fixes. For an outage, list it under `clusters` with `etcd.endpoints`.';
  return warning('outage', blind + (blocked.length > 0 ? fixes : ''), mend);
}

/** Exec only reads, which is enough for a fix that neither calls etcd nor must save a snapshot. */
function blockedFixes(routes: Routes): Action[] {
  if (works(routes['port-forward'])) return [];
  return ACTIONS.filter((action) => {
    const { runsOn, snapshotFirst, needsEtcd } = TRAITS[action];
    return works(routes.exec) ? runsOn === 'etcd' || snapshotFirst === true : needsEtcd;
  });
}

/** A token that is issued for a short time is one that something else renews. */
export function checkToken(token: string | undefined, now: number): Check[] {
  const claims = claimsOf(token ?? '');
  if (!claims) return [];
  const ends = claims.exp * 1000;
  if (ends - claims.iat * 1000 < TOKEN_NOTICE_MS || ends - now > TOKEN_NOTICE_MS) return [];
  return [
    warning(
      'token',
      `the service account's token ${ends > now ? 'ends' : 'ended'} on ${new Date(ends).toISOString().slice(0, 10)}`,
      "Run `quorate init --service-account` with an administrator's kubeconfig.",
    ),
  ];
}

function claimsOf(token: string): z.infer<typeof claimsSchema> | null {
  try {
    return claimsSchema.parse(JSON.parse(Buffer.from(token.split('.')[1] ?? '', 'base64url').toString()));
  } catch {
    return null;
  }
}

/** The rights of the other two routes equal cluster root, so nobody whose direct route works is told to grant them. */
export function skipSpareRoutes(checks: Check[], routes: Routes): Check[] {
  if (!works(routes.direct)) return checks;
  return (['port-forward', 'exec'] as const).reduce((kept, route) => {
    const file = `deploy/rbac/route-${route}.yaml`;
    const denied = kept.find(({ name, mend }) => name === 'right' && mend?.includes(file));
    if (!denied) return kept;
    const spare = skipped(`route ${route}`, `not needed beside the direct route. ${file} grants it`);
    return kept
      .filter((check) => check !== denied)
      .map((check) => (check.name === spare.name ? spare : check));
  }, checks);
}
