import { once } from 'node:events';
import type { ClientHttp2Session } from 'node:http2';
import type { Socket } from 'node:net';
import type * as Rpc from 'etcd3';
import { within } from '../../../core/deadline.js';
import type { Destination } from './channel.js';
import type { Credentials } from './credentials.js';
import { EtcdError, toEtcdError } from './failure.js';
import { readOn } from './read-call.js';
import { addressOf, connectTcp, type Path } from './path.js';
import { explain, openRelay, type Relay } from './relay.js';
import { openSession } from './session.js';
import { callStub, methodOf, streamStub } from './stubs.js';

/** Every call that Quorate makes, as request and reply. None returns a stored value. */
interface Calls {
  'Auth.authenticate': [Rpc.IAuthenticateRequest, Rpc.IAuthenticateResponse];
  'KV.range': [{ key: Buffer; count_only: true }, Rpc.IRangeResponse];
  'Cluster.memberList': [Rpc.IMemberListRequest, Rpc.IMemberListResponse];
  'Cluster.memberRemove': [Rpc.IMemberRemoveRequest, Rpc.IMemberRemoveResponse];
  'Cluster.memberPromote': [Rpc.IMemberPromoteRequest, Rpc.IMemberPromoteResponse];
  'KV.compact': [Rpc.ICompactionRequest, Rpc.ICompactionResponse];
  'Maintenance.alarm': [Rpc.IAlarmRequest, Rpc.IAlarmResponse];
  'Maintenance.defragment': [object, Rpc.IDefragmentResponse];
  'Maintenance.moveLeader': [Rpc.IMoveLeaderRequest, Rpc.IMoveLeaderResponse];
  'Maintenance.status': [object, Rpc.IStatusResponse];
  'Maintenance.HashKV': [
    { revision: number },
    { header: Rpc.IResponseHeader; hash: number; compact_revision: string },
  ];
}

/** Logging in takes quorum, and these are the calls that must work without it. */
const TRIED_WITHOUT_LOGIN: readonly (keyof Calls)[] = ['Maintenance.status', 'Cluster.memberList'];
/** These fail at once where there is no leader, instead of hanging. */
const NEED_LEADER: readonly (keyof Calls)[] = ['Auth.authenticate', 'KV.range'];
/** What every pass asks of every member. A grpc-js channel to each would cost a fleet too much time and memory. */
const ON_SESSION: readonly (keyof Calls)[] = [
  'Auth.authenticate',
  'Maintenance.status',
  'Cluster.memberList',
  'KV.range',
];

/**
 * A client for one member. A quick pass's reads share one HTTP/2 session, which stays open.
 * Every other call, and so every mutation, goes through etcd3's stubs.
 */
export class EtcdConnection {
  /** Set after a transport failure, so that the next caller dials afresh. */
  broken = false;
  #closed = false;
  /** Made for the first call through a stub. On every connection of a fleet, a signal would take megabytes. */
  #closing: AbortController | undefined;
  #socket: Socket | undefined;
  #opening: Promise<ClientHttp2Session> | undefined;
  #session: ClientHttp2Session | undefined;
  #token: Promise<string> | undefined;

  static async open(path: Path, credentials: Credentials): Promise<EtcdConnection> {
    return new EtcdConnection(path, credentials, path.route === 'direct' ? null : await openRelay(path));
  }

  private constructor(
    private readonly path: Path,
    private readonly credentials: Credentials,
    private readonly relay: Relay | null,
  ) {}

  /** `deadline` is a time, in milliseconds since the epoch. */
  async call<K extends keyof Calls>(name: K, request: Calls[K][0], deadline: number): Promise<Calls[K][1]> {
    const token = await this.#authenticate(deadline).catch((error: unknown) => {
      if (TRIED_WITHOUT_LOGIN.includes(name) && !this.broken) return '';
      throw error;
    });
    try {
      return await this.#send(name, request, token, deadline);
    } catch (error) {
      // etcd checks the token before anything else, so sending again cannot repeat a change.
      if (!token || !/invalid auth token|revision of auth store is old/.test(toEtcdError(error).message))
        throw error;
      this.#token = undefined;
      return this.#send(name, request, await this.#authenticate(deadline), deadline);
    }
  }

  async *snapshot(deadline: number): AsyncGenerator<Buffer> {
    const metadata = metadataOf(await this.#authenticate(deadline));
    const call = { name: 'Maintenance.snapshot', request: {}, metadata, deadline };
    for await (const part of streamStub(this.#destination(), call))
      yield (part as Rpc.ISnapshotResponse).blob;
  }

  close(): void {
    this.#closed = true;
    this.#session?.destroy();
    this.#socket?.destroy(closed());
    this.#closing?.abort();
    this.relay?.close();
  }

  #destination(): Destination {
    if (this.#closed) throw closed();
    this.#closing ??= new AbortController();
    return { path: this.path, credentials: this.credentials, signal: this.#closing.signal };
  }

  /** A member that hung up while nothing was being asked is dialled again. */
  async #connected(deadline: number): Promise<ClientHttp2Session> {
    if (this.#session && !this.#session.closed && !this.#session.destroyed) return this.#session;
    this.#opening ??= this.#dial().finally(() => (this.#opening = undefined));
    return within(deadline - Date.now(), 'the member', this.#opening);
  }

  async #dial(): Promise<ClientHttp2Session> {
    const { path, relay } = this;
    if (this.#closed) throw closed();
    this.#socket = connectTcp(relay ? { host: '127.0.0.1', port: relay.port } : addressOf(path.endpoint));
    await once(this.#socket, 'connect');
    this.#session = await openSession(this.#socket, path, this.credentials);
    return this.#session;
  }

  #authenticate(deadline: number): Promise<string> {
    const { login } = this.credentials;
    if (!login) return Promise.resolve('');
    this.#token ??= this.#send('Auth.authenticate', login, '', deadline).then(
      ({ token }) => token,
      (error: EtcdError) => {
        this.#token = undefined;
        if (error.message.includes('authentication is not enabled')) return '';
        throw new EtcdError(error.kind, error.message, true);
      },
    );
    return this.#token;
  }

  async #send<K extends keyof Calls>(
    name: K,
    request: object,
    token: string,
    deadline: number,
  ): Promise<Calls[K][1]> {
    const metadata = metadataOf(token);
    if (NEED_LEADER.includes(name)) metadata.hasleader = 'true';
    const call = { name, request, metadata, deadline };
    if (!ON_SESSION.includes(name)) return (await callStub(this.#destination(), call)) as Calls[K][1];
    try {
      const method = await methodOf(name, this.path);
      return (await readOn(await this.#connected(deadline), method, call)) as Calls[K][1];
    } catch (error) {
      const failure = explain(error, this.relay);
      if (!failure.message.startsWith('etcdserver:')) this.broken = true;
      throw failure;
    }
  }
}

function closed(): Error {
  return Object.assign(new Error('the connection was closed'), { code: 'ABORT_ERR' });
}

function metadataOf(token: string): Record<string, string> {
  return token ? { token } : {};
}
