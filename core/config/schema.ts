import { z } from 'zod';
import { ACTIONS } from '../actions.js';
import { normalizeEndpoint } from '../address.js';
import { DAY_MS, HOUR_MS } from '../duration.js';
import { isGroupId } from '../slack-id.js';
import { suggest } from '../suggest.js';
import { backupsSchema } from './backups.js';
import { redisSchema } from './redis.js';
import { duration, path, variableName } from './values.js';

/** Ends the name of a kops cluster's second etcd. */
export const EVENTS = ':events';

/** `prod` for either of its etcds, `prod` and `prod:events`. */
export function mainNameOf(name: string): string {
  return name.endsWith(EVENTS) ? name.slice(0, -EVENTS.length) : name;
}

const channelId = z
  .string()
  .regex(/^[CGD][A-Z0-9]{1,30}$/, 'must be a channel id such as C0123456789, not a name');
const personOrGroupId = z
  .string()
  .regex(
    /^[UWS][A-Z0-9]{1,30}$/,
    'must be a user id (U0123456789) or a user group id (S0123456789), not a name',
  );

const timing = z
  .strictObject({
    probeTimeout: duration(10, 60_000),
    watchInterval: duration(100, HOUR_MS),
    joinGrace: duration(0, DAY_MS),
    planTtl: duration(1000, DAY_MS),
    rolloutStall: duration(0, 7 * DAY_MS),
    defragPause: duration(0, HOUR_MS),
    repage: duration(0, DAY_MS),
  })
  .partial();

const etcd = z
  .strictObject({
    endpoints: z
      .array(
        z
          .string()
          .refine(
            (text) => normalizeEndpoint(text, true) !== null,
            'must be an address such as https://192.0.2.1:2379 or https://[2001:db8::1]:2379, with no password or path in it',
          ),
      )
      .max(32)
      .default([]),
    metrics: z
      .array(
        z
          .string()
          .refine(
            (text) => /^https?:\/\/[^@?#,/\\\s]+:[1-9]\d*(\/|\/metrics)?$/.test(text) && URL.canParse(text),
            'must be a URL with a port, such as http://192.0.2.1:2381, with no password in it',
          ),
      )
      .max(32)
      .optional(),
    ca: path.optional(),
    cert: path.optional(),
    key: path.optional(),
    user: z.string().min(1).optional(),
    passwordEnv: variableName.optional(),
  })
  .refine(({ cert, key }) => !cert === !key, '`cert` and `key` go together')
  .refine(({ user, passwordEnv }) => !user === !passwordEnv, '`user` and `passwordEnv` go together');

/** Without a file: `KUBECONFIG`, else `~/.kube/config`, else the pod's own service account. */
const kubernetes = z.strictObject({
  kubeconfig: path.optional(),
  context: z.string().min(1).max(1000).optional(),
});

const objectName = z.string().regex(/^[a-z0-9][a-z0-9.-]{0,252}$/, 'must be a Kubernetes name');
const management = kubernetes.extend({ mintCertificate: z.boolean().default(false) });
const clusterApi = management.extend({
  namespace: objectName.default('default'),
  name: objectName.optional(),
});

const fixes = z
  .strictObject({
    allow: z
      .array(z.enum(ACTIONS, { error: ({ input }) => `unknown action. ${suggest(String(input), ACTIONS)}` }))
      .default([]),
    approvers: z.array(personOrGroupId).max(100).default([]),
    approvals: z.int().min(1).max(5).default(1),
    nodeImage: z
      .string()
      .regex(/^\S{1,500}$/, 'must be the name of a container image')
      .optional(),
  })
  .refine(
    ({ allow, approvers }) => allow.length === 0 || approvers.length > 0,
    'allowing a fix needs `approvers`',
  )
  .refine(
    ({ approvers, approvals }) =>
      approvers.length === 0 || approvers.some(isGroupId) || new Set(approvers).size >= approvals,
    '`approvals` asks for more people than `approvers` lists',
  );

/** What `defaults` may set for every cluster. */
const shared = z.strictObject({
  channel: channelId.optional(),
  restrictTo: z.array(channelId).min(1).optional(),
  group: z
    .string()
    .regex(/^[A-Za-z0-9][A-Za-z0-9-]{0,62}$/, 'must be letters, digits and dashes')
    .optional(),
  timing: timing.optional(),
  watch: z.boolean().optional(),
  size: z.int().min(1).max(9).optional(),
  rebuiltAt: z
    .string()
    .regex(
      z.regexes.datetime({ offset: true, precision: null }),
      'must be a time such as 2026-01-05T03:12:44Z',
    )
    .optional(),
  backups: backupsSchema.optional(),
  page: z.strictObject({ mention: personOrGroupId.optional(), pagerduty: z.boolean().optional() }).optional(),
});

const cluster = shared
  .extend({
    name: z
      .string()
      .regex(/^[A-Za-z0-9][\w.:/-]{0,127}$/, 'must be at most 128 ASCII letters, digits and . _ : / -'),
    etcd: etcd.optional(),
    kubernetes: kubernetes.optional(),
    clusterApi: clusterApi.optional(),
    fixes: fixes.optional(),
  })
  .refine(
    (entry) => entry.name.endsWith(EVENTS) || hasSource(entry),
    'needs `etcd.endpoints`, `kubernetes` or `clusterApi`',
  );

const discovery = shared.extend({
  clusterApi: management.extend({
    namespace: objectName.optional(),
    selector: z.string().max(1000).optional(),
  }),
  etcd: etcd
    .refine(({ endpoints }) => endpoints.length === 0, 'one list of `endpoints` cannot fit many clusters')
    .optional(),
  fixes: fixes.optional(),
});

function hasSource(entry: { etcd?: EtcdAccess; kubernetes?: object; clusterApi?: object }): boolean {
  return Boolean(entry.etcd?.endpoints.length || entry.kubernetes || entry.clusterApi);
}

/** For the entry of a kops cluster's second etcd, that of its first. */
export function mainEntryOf(entry: ClusterEntry, clusters: ClusterEntry[]): ClusterEntry | undefined {
  return entry.name.endsWith(EVENTS) ? clusters.find(({ name }) => name + EVENTS === entry.name) : undefined;
}

export const configSchema = z
  .strictObject({
    version: z.literal(1, {
      error: 'must be 1, without quotes: the only config version that this release reads',
    }),
    dataDir: path.default('./data'),
    playbookDir: path.optional(),
    fixesEnabled: z.boolean().default(true),
    keepSnapshots: z.int().min(1).max(1000).default(5),
    slack: z
      .strictObject({
        command: z
          .string()
          .regex(/^\/[a-z0-9_-]{1,31}$/, 'must be a slash command such as /etcd')
          .default('/etcd'),
        allowSharedChannels: z.boolean().default(false),
        commandsPerMinute: z.int().min(1).max(1_000_000).default(30),
      })
      .prefault({}),
    timing: timing.optional(),
    alerts: z.strictObject({ clusterLabel: z.string().min(1).max(200).default('cluster') }).prefault({}),
    redis: redisSchema.optional(),
    defaults: shared.optional(),
    clusters: z.array(cluster).max(5000).default([]),
    discovery: z.array(discovery).max(100).default([]),
  })
  .superRefine(({ clusters }, context) => {
    const seen = new Set<string>();
    clusters.forEach((entry, index) => {
      const { name } = entry;
      const path = ['clusters', index, 'name'];
      if (seen.has(name.toLowerCase()))
        context.addIssue({ code: 'custom', path, message: `\`${name}\` is used twice` });
      if (name.endsWith(EVENTS) && !hasSource(entry) && !mainEntryOf(entry, clusters)) {
        context.addIssue({
          code: 'custom',
          path,
          message: 'needs a source, or the cluster whose second etcd it is',
        });
      }
      seen.add(name.toLowerCase());
    });
  })
  .superRefine((file, context) => {
    // The bucket and the keys may be set at different levels.
    for (const list of ['clusters', 'discovery'] as const) {
      file[list].forEach((entry, index) => {
        const main = 'name' in entry ? mainEntryOf(entry, file.clusters) : undefined;
        const { s3, encryptTo } = { ...file.defaults?.backups, ...main?.backups, ...entry.backups };
        if (!s3 || encryptTo?.length) return;
        context.addIssue({
          code: 'custom',
          path: entry.backups ? [list, index, 'backups'] : ['defaults', 'backups'],
          message: '`s3` needs `encryptTo`, since a snapshot holds every Secret',
        });
      });
    }
  });

export type ConfigFile = z.infer<typeof configSchema>;
export type ClusterEntry = z.infer<typeof cluster>;
export type EtcdAccess = z.infer<typeof etcd>;
export type KubeAccess = z.infer<typeof kubernetes>;
export type ClusterApiAccess = z.infer<typeof clusterApi> & { name: string };
export type FixPolicy = z.infer<typeof fixes>;
export type Timing = Required<z.infer<typeof timing>>;
