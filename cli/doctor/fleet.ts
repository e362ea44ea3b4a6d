import type { Config } from '../../core/config/config.js';
import { targetsOf } from '../../core/config/fleet.js';
import { plural } from '../../core/words.js';
import { findClusters } from '../../workers/fleet.js';
import { KubeClients } from '../../workers/observe/kubernetes/clients.js';
import { BackupChecks } from './backups.js';
import { failure, guarded, ok, type Section } from './check.js';
import { checkCluster } from './cluster.js';
import { checkOutage, skipSpareRoutes } from './outage.js';

const AT_ONCE = 8;

/** Discovery, then each cluster that is listed or found. */
export async function checkFleet(config: Config): Promise<Section[]> {
  const clients = new KubeClients();
  try {
    const { found, problems } = await findClusters(config, clients);
    const pending = targetsOf(config, found).entries();
    const sections: Section[] = [];
    const backups = new BackupChecks(config);

    async function takeTurns(): Promise<void> {
      for (const [index, target] of pending) {
        const checks = await guarded('credentials', 'Correct the file, or its entry in the config.', () =>
          checkCluster(target, clients).then(async ({ checks, routes }) => [
            ...skipSpareRoutes(checks, routes),
            ...(await checkOutage(target, routes, clients, config)),
          ]),
        );
        sections[index] = {
          subject: `Cluster ${target.name}`,
          checks: [...checks, ...(await backups.of(target))],
        };
      }
    }

    await Promise.all(Array.from({ length: AT_ONCE }, takeTurns));
    return config.discovery.length > 0
      ? [discovery(found.discovered.length, problems), ...sections]
      : sections;
  } finally {
    clients.close();
  }
}

function discovery(count: number, problems: string[]): Section {
  const mend = "Check the entry's kubeconfig and selector, and apply deploy/rbac/read-management.yaml there.";
  return {
    subject: 'Discovery',
    checks:
      problems.length > 0
        ? problems.map((problem) => failure('fleet', problem, mend))
        : [ok('fleet', `${plural(count, 'cluster')} found`)],
  };
}
