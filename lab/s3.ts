import { randomBytes } from 'node:crypto';
import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { findProgram } from '../core/programs/find.js';
import { freePort } from '../core/programs/ports.js';
import { type RunningProcess, startProcess } from '../core/programs/process.js';
import { waitFor, waitUntilServing } from '../core/programs/wait.js';

const LOOPBACK = '127.0.0.1';
const REGION = 'us-east-1';
const CALL_TIMEOUT_MS = 10_000;

export interface S3Lab {
  /** As `backups.s3` takes it. The bucket exists, and is empty. */
  bucket: { bucket: string; endpoint: string; region: string };
  /** Gives the AWS SDK its credentials, and keeps it from instance metadata and from this user's AWS files. */
  env: Record<string, string>;
  process: RunningProcess;
  stop: () => Promise<void>;
}

/** Starts Garage, an S3 server that checks signatures. Only its S3 port is on `host`. */
export async function startS3({ host = LOOPBACK, bucket = 'backups' } = {}): Promise<S3Lab> {
  const garage = await findProgram('garage');
  const dir = await mkdtemp(join(tmpdir(), 'quorate-s3-'));
  const address = `${host}:${await freePort(host)}`;
  const adminAddress = `${LOOPBACK}:${await freePort()}`;
  const rpcAddress = `${LOOPBACK}:${await freePort()}`;
  const token = hex(32);
  const settings = [
    `metadata_dir = "${join(dir, 'meta')}"`,
    `data_dir = "${join(dir, 'data')}"`,
    'db_engine = "sqlite"',
    'replication_factor = 1',
    'compression_level = "none"',
    `rpc_bind_addr = "${rpcAddress}"`,
    `rpc_public_addr = "${rpcAddress}"`,
    `rpc_secret = "${hex(32)}"`,
    '[s3_api]',
    `s3_region = "${REGION}"`,
    `api_bind_addr = "${address}"`,
    '[admin]',
    `api_bind_addr = "${adminAddress}"`,
    `admin_token = "${token}"`,
  ];
  const file = join(dir, 'garage.toml');
  await writeFile(file, settings.join('\n'), { mode: 0o600 });
  const server = startProcess(garage, ['--config', file, 'server'], { env: { RUST_LOG: 'warn' } });

  async function admin<T>(call: string, body?: object): Promise<T> {
    const reply = await fetch(`http://${adminAddress}/v2/${call}`, {
      method: body ? 'POST' : 'GET',
      headers: { authorization: `Bearer ${token}` },
      body: body && JSON.stringify(body),
      signal: AbortSignal.timeout(CALL_TIMEOUT_MS),
    });
    if (!reply.ok) throw new Error(`Garage refused ${call}: ${await reply.text()}`);
    return (await reply.json()) as T;
  }

  async function stop(): Promise<void> {
    await server.stop('SIGKILL');
    await rm(dir, { recursive: true, force: true });
  }

  const key = { accessKeyId: `GK${hex(12)}`, secretAccessKey: hex(32) };
  try {
    await waitUntilServing('Garage', server, () => admin<object>('GetClusterStatus').then(Boolean));
    const { nodes } = await admin<{ nodes: { id: string }[] }>('GetClusterStatus');
    await admin('UpdateClusterLayout', {
      roles: nodes.map(({ id }) => ({ id, zone: 'lab', capacity: 2 ** 40, tags: [] })),
    });
    await admin('ApplyClusterLayout', { version: 1 });
    await admin('ImportKey', { ...key, name: 'lab' });
    const { id } = await admin<{ id: string }>('CreateBucket', { globalAlias: bucket });
    const permissions = { read: true, write: true, owner: true };
    await admin('AllowBucketKey', { bucketId: id, accessKeyId: key.accessKeyId, permissions });
    await waitFor('the S3 port', async () => (await fetch(`http://${address}/`)).text());
  } catch (error) {
    await stop();
    throw error;
  }
  return { ...accessTo(`http://${address}`, bucket, key, dir), process: server, stop };
}

/** `dir` is a folder of the store's own, which holds no AWS files. */
export function accessTo(
  endpoint: string,
  bucket: string,
  key: { accessKeyId: string; secretAccessKey: string },
  dir: string,
): Pick<S3Lab, 'bucket' | 'env'> {
  return {
    bucket: { bucket, endpoint, region: REGION },
    env: {
      AWS_ACCESS_KEY_ID: key.accessKeyId,
      AWS_SECRET_ACCESS_KEY: key.secretAccessKey,
      AWS_SESSION_TOKEN: '',
      AWS_PROFILE: '',
      AWS_REGION: REGION,
      AWS_ENDPOINT_URL: endpoint,
      AWS_ENDPOINT_URL_S3: endpoint,
      AWS_IGNORE_CONFIGURED_ENDPOINT_URLS: 'false',
      AWS_EC2_METADATA_DISABLED: 'true',
      AWS_CONFIG_FILE: join(dir, 'none'),
      AWS_SHARED_CREDENTIALS_FILE: join(dir, 'none'),
    },
  };
}

function hex(bytes: number): string {
  return randomBytes(bytes).toString('hex');
}
