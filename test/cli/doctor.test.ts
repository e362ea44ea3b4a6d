import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { Redis } from 'ioredis';
import { type Section, skipped } from '../../cli/doctor/check.js';
import { checkReach } from '../../cli/doctor/outage.js';
import { judgeInfo } from '../../cli/doctor/redis.js';
import { freePort } from '../../core/programs/ports.js';
import { type LocalRedis, startRedis } from '../../core/programs/redis.js';
import { type Sandbox, startSandbox } from '../../lab/sandbox/index.js';
import { CHANNELS, DEFAULT_SCOPES } from '../../lab/sandbox/workspace.js';
import { folder, quorate } from './quorate.js';

let redis: LocalRedis;
let sandbox: Sandbox;

beforeAll(async () => {
  redis = await startRedis({ dir: folder(), password: 'hunter2' });
  sandbox = await startSandbox({ scopes: DEFAULT_SCOPES.filter((scope) => scope !== 'usergroups:read') });
});
afterAll(() => Promise.all([redis.stop(), sandbox.stop()]));

function checksIn(stdout: string) {
  const sections: Section[] = JSON.parse(stdout).sections;
  return Object.fromEntries(
    sections.flatMap(({ subject, checks }) => checks.map((check) => [`${subject}: ${check.name}`, check])),
  );
}

test('with nothing set, doctor says what it skipped, makes no folder and exits 0', async () => {
  const cwd = folder({ 'quorate.yaml': 'version: 1' });
  const { status, stdout } = await quorate(['doctor'], { cwd });
  expect(stdout).toMatch(/skipped +connection: REDIS_URL is not set[^]*skipped +tokens: SLACK_BOT_TOKEN/);
  expect(existsSync(join(cwd, 'data'))).toBe(false);
  expect(status).toBe(0);
});

test('doctor finds an evicting Redis that denies CONFIG, a missing scope, a channel without the bot and a dead route', async () => {
  const admin = new Redis(redis.url);
  await admin.config('SET', 'maxmemory-policy', 'allkeys-lru');
  await admin.acl('SETUSER', 'default', '-config');
  admin.disconnect();
  const restrictTo = [CHANNELS.incidents, CHANNELS.withoutBot, CHANNELS.private];
  const clusters = [
    { name: 'dark', restrictTo, etcd: { endpoints: [`127.0.0.1:${await freePort()}`] } },
    { name: 'lost', kubernetes: { kubeconfig: 'missing' } },
  ];
  const cwd = folder({
    'quorate.yaml': JSON.stringify({ version: 1, dataDir: 'file/data', clusters }),
    file: '',
  });
  const env = { REDIS_URL: redis.url, ...sandbox.botEnv('socket') };

  const { status, stdout } = await quorate(['doctor', '--json'], { cwd, env });
  expect(checksIn(stdout)).toMatchObject({
    'Config: dataDir': { status: 'failed', detail: expect.stringContaining('is not a folder') },
    'Redis: version': { status: 'ok' },
    'Redis: eviction': { status: 'failed', mend: expect.stringContaining('noeviction') },
    'Redis: persistence': { status: 'warning' },
    'Slack: bot token': { status: 'ok' },
    'Slack: app token': { status: 'ok' },
    'Slack: scopes': { status: 'failed', detail: 'the token lacks `usergroups:read`' },
    [`Slack: channel ${CHANNELS.incidents}`]: { status: 'ok' },
    [`Slack: channel ${CHANNELS.withoutBot}`]: { status: 'failed', mend: expect.stringContaining('/invite') },
    [`Slack: channel ${CHANNELS.private}`]: { status: 'failed' },
    'Cluster dark: route direct': { status: 'failed' },
    'Cluster dark: route exec': { status: 'skipped' },
    'Cluster lost: credentials': { status: 'failed', detail: expect.stringContaining('no such file') },
  });
  expect(stdout).not.toMatch(/hunter2|xoxb-sandbox|xapp-sandbox/);
  expect(status).toBe(1);
});

test.each([
  ['5.0.14', 'failed'],
  ['6.0.16', 'failed'],
  ['6.2.0', 'ok'],
  ['10.0.1', 'ok'],
])('the check of Redis %s ends as %s', (version, status) => {
  expect(judgeInfo(`# Server\r\nredis_version:${version}\r\n`)[0]).toMatchObject({ name: 'version', status });
});

test('doctor names a wrong password and wrong tokens without repeating them', async () => {
  const env = {
    ...sandbox.botEnv('socket'),
    REDIS_URL: redis.url.replace('hunter2', 'hunter3'),
    SLACK_BOT_TOKEN: 'xoxb-hunter3',
    SLACK_APP_TOKEN: 'xapp-hunter3',
  };
  const { stdout } = await quorate(['doctor', '--json'], {
    cwd: folder({ 'quorate.yaml': 'version: 1' }),
    env,
  });
  expect(checksIn(stdout)).toMatchObject({
    'Redis: connection': { status: 'failed', detail: expect.stringContaining('WRONGPASS') },
    'Slack: bot token': { status: 'failed', detail: 'Slack refuses it: invalid_auth' },
    'Slack: app token': { status: 'failed', detail: 'Slack refuses it: invalid_auth' },
  });
  expect(stdout).not.toContain('hunter3');
});

test('doctor warns when a cluster pages through PagerDuty and there is no routing key', async () => {
  const clusters = [{ name: 'prod', kubernetes: { kubeconfig: 'missing' }, page: { pagerduty: true } }];
  const cwd = folder({ 'quorate.yaml': JSON.stringify({ version: 1, clusters }) });
  const { stdout } = await quorate(['doctor', '--json'], { cwd });
  expect(checksIn(stdout)['Config: PagerDuty']).toMatchObject({
    status: 'warning',
    detail: expect.stringContaining('PAGERDUTY_ROUTING_KEY is not'),
  });
});

test('doctor asks for etcd endpoints only where there is an etcd to reach', async () => {
  const routes = {
    direct: skipped('route direct', 'it needs `etcd.endpoints`'),
    'port-forward': skipped('route port-forward', 'there are no etcd pods'),
    exec: skipped('route exec', 'there are no etcd pods'),
  };
  const plane = { nodes: [], pods: [] };
  expect(
    checkReach({ name: 'prod', isListed: true }, routes, { ...plane, platform: 'managed' }),
  ).toMatchObject({
    status: 'skipped',
    detail: expect.stringContaining('its provider runs etcd'),
  });
  expect(
    checkReach({ name: 'prod', isListed: true }, routes, { ...plane, platform: 'external' }),
  ).toMatchObject({
    status: 'warning',
    detail: 'there is no route to try, so quorum will be unknown',
    mend: expect.stringContaining('`etcd.endpoints`'),
  });
});
