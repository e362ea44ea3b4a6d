import type { WebSocket } from 'ws';
import { HOUR_MS } from '../../../core/duration.js';
import type { Apis } from './apis.js';
import { Calls } from './calls.js';
import type { Login } from './kubeconfig.js';
import { NodeSession, whyNotAtNodes } from './node-session.js';
import { type List, readPages } from './pages.js';
import { Requests } from './requests.js';
import { Session } from './session.js';
import { Sockets } from './sockets.js';

/** Two of the longest `watchInterval`, so that no watched cluster's client is ever idle for this long. */
export const IDLE_CLIENT_MS = 2 * HOUR_MS;

/** One API server. Every call has a deadline, and every failure is a KubeError. */
export class KubeClient {
  readonly #calls: Calls;
  readonly #requests: Requests;
  readonly #sockets: Sockets;
  readonly #nodes = new Map<string, KubeClient>();
  /** A node's API server that stands in while this address is dead. */
  detour: KubeClient | null = null;

  private constructor(
    readonly server: string,
    private readonly session: Session | NodeSession,
    readonly login: Login,
    private readonly apis: typeof Apis,
  ) {
    this.#calls = new Calls(server, session);
    this.#requests = new Requests(server, session, this.#calls);
    this.#sockets = new Sockets(server, session, this.#calls);
  }

  /** The library takes half a second to load, which those who only use etcd are spared. */
  static async create(login: Login): Promise<KubeClient> {
    const { Apis, KubeConfig } = await import('./apis.js');
    return new KubeClient(login.cluster.server, new Session(login, new KubeConfig()), login, Apis);
  }

  get proxied(): boolean {
    return Boolean(this.login.cluster.proxyUrl);
  }

  get whyNotAtNodes(): string | null {
    return whyNotAtNodes(this.login);
  }

  /** True only where the kubeconfig turns verification off: otherwise such a handshake fails. */
  get acceptsExpired(): boolean {
    return this.login.cluster.skipTLSVerify && this.#requests.sawExpired;
  }

  /** How far the server's clock was ahead of ours in its last reply, to the second. */
  get clockOffsetMs(): number | null {
    return this.#requests.clockOffsetMs;
  }

  /** The same login at one node's host and port. It is closed with this client. */
  at(address: string): KubeClient {
    for (const [other, client] of this.#nodes) {
      if (client.idleMs < IDLE_CLIENT_MS || client === this.detour) continue;
      client.close();
      this.#nodes.delete(other);
    }
    const client =
      this.#nodes.get(address) ??
      new KubeClient(`https://${address}`, new NodeSession(this.session), this.login, this.apis);
    if (this.#calls.closed) client.close();
    this.#nodes.set(address, client);
    return client;
  }

  /** Uses no open connection until a new one has been made, since only a handshake checks the certificate. */
  reconnect(): void {
    this.#requests.reconnect();
  }

  /** For how long no call or socket has been open. */
  get idleMs(): number {
    return Math.min(this.#calls.idleMs, this.#sockets.idleMs);
  }

  /**
   * The library's typed calls, under one deadline. A patch is a merge patch, or a JSON patch if its body is an array.
   * A change is never sent twice: see `KubeError.refused`.
   */
  call<T>(timeoutMs: number, work: (apis: Apis) => Promise<T>): Promise<T> {
    return this.apis.call(this.#requests, timeoutMs, work);
  }

  /** Every page, under one deadline. `cached` takes the API server's cache, which answers without etcd. */
  list<T>(timeoutMs: number, list: List<T>, { cached = false } = {}): Promise<T[]> {
    return this.call(timeoutMs, (apis) => readPages(apis, list, cached ? '0' : undefined));
  }

  /** For what the library has no call for, such as `/readyz`. */
  text(path: string, timeoutMs: number): Promise<string> {
    return this.#requests.read(path, timeoutMs);
  }

  /** Of a long text, the lines that `wanted` matches. It needs the flags `gm`. */
  lines(path: string, wanted: RegExp, timeoutMs: number): Promise<string> {
    return this.#requests.read(path, timeoutMs, wanted);
  }

  /** Sends an object as it was written, where a typed call would drop the fields that it does not know. */
  async create(path: string, object: object, timeoutMs: number): Promise<void> {
    const request = { method: 'POST', path, body: JSON.stringify(object), type: 'application/json' };
    await this.#requests.change(request, timeoutMs);
  }

  /** `signal` limits the handshake alone. Frames are held back until there is a listener for `message`. */
  socket(path: string, signal: AbortSignal): Promise<WebSocket> {
    return this.#sockets.open(path, signal);
  }

  close(): void {
    this.#calls.close();
    this.#sockets.close();
    for (const client of this.#nodes.values()) client.close();
    this.session.close();
  }
}
