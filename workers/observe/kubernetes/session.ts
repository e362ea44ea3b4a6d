import type { Agent } from 'node:http';
import type { AgentOptions, RequestOptions } from 'node:https';
import { isIPv6, type Socket } from 'node:net';
import { checkServerIdentity, createSecureContext, type SecureContext } from 'node:tls';
import type { Cluster, KubeConfig } from '@kubernetes/client-node';
import { parseUrl } from '../../../core/address.js';
import { within } from '../../../core/deadline.js';
import { messageOf } from '../../../core/errors.js';
import { CURVES } from '../curves.js';
import { KubeError } from './error.js';
import { type ExecCredential, EXPIRY_MARGIN_MS, LOGIN_LIMIT_MS, runPlugin } from './exec-plugin.js';
import type { Login } from './kubeconfig.js';

const TUNNEL_LIMIT_MS = 90_000;
const RENEW_MS = 60_000;

/** A resumed TLS session shows no certificate, and so would hide an expired one. */
export const KEEP_ALIVE = {
  keepAlive: true,
  keepAliveMsecs: 30_000,
  maxFreeSockets: 16,
  maxCachedSessions: 0,
};

/** Turns a login into request options: one keep-alive agent, and credentials renewed by one caller at a time. */
export class Session {
  readonly #closing = new AbortController();
  #connections?: { agent: Agent; secureContext: SecureContext; cert?: string };
  #current?: { options: RequestOptions; until: number };
  #renewal?: Promise<RequestOptions>;

  constructor(
    private readonly login: Login,
    private readonly config: KubeConfig,
  ) {}

  get ready(): boolean {
    return this.#current !== undefined && Date.now() < this.#current.until;
  }

  async options(): Promise<RequestOptions> {
    if (this.#current && this.ready) return this.#current.options;
    return (this.#renewal ??= this.#renew().finally(() => (this.#renewal = undefined)));
  }

  /** The server has rejected the credentials, so the next call gets new ones. */
  expire(): void {
    this.#current = undefined;
  }

  dropIdleSockets(): void {
    for (const socket of Object.values(this.#connections?.agent.freeSockets ?? {}).flat()) socket?.destroy();
  }

  close(): void {
    this.#closing.abort();
    this.#connections?.agent.destroy();
  }

  async #renew(): Promise<RequestOptions> {
    const { cluster, user, groups } = this.login;
    const issued = await this.#issue();
    // Given the certificates, every connection would parse and hold a copy of its own.
    this.config.loadFromClusterAndUser(
      { ...cluster, caData: undefined },
      { ...user, certData: undefined, keyData: undefined, token: issued.token ?? user.token },
    );
    const headers = { 'User-Agent': 'quorate', ...(groups?.length ? { 'Impersonate-Group': groups } : {}) };
    const options: RequestOptions = { headers, ...(cluster.proxyUrl && { timeout: TUNNEL_LIMIT_MS }) };
    await within(LOGIN_LIMIT_MS, 'the identity provider', this.config.applyToHTTPSOptions(options)).catch(
      (error: unknown) => {
        throw new KubeError('unauthorized', `cannot log in: ${messageOf(error)}`);
      },
    );

    const cert = issued.clientCertificateData || decoded(user.certData);
    if (!this.#connections || this.#connections.cert !== cert) {
      const key = issued.clientKeyData || decoded(user.keyData);
      const secureContext = createSecureContext({
        ca: decoded(cluster.caData),
        cert,
        key,
        ecdhCurve: CURVES,
      });
      this.dropIdleSockets();
      this.#connections = { agent: keptAlive(options.agent as Agent, cluster), secureContext, cert };
    }
    const { agent, secureContext } = this.#connections;
    const expiry = Date.parse(issued.expirationTimestamp ?? '') || Infinity;
    this.#current = {
      options: { ...options, agent, secureContext } as RequestOptions,
      until: user.authProvider ? Date.now() + RENEW_MS : expiry - EXPIRY_MARGIN_MS,
    };
    return this.#current.options;
  }

  async #issue(): Promise<ExecCredential> {
    const { cluster, plugin, oidc } = this.login;
    if (plugin) return runPlugin(plugin, cluster, this.#closing.signal);
    return oidc ? (await import('./oidc.js')).logInByOidc(oidc) : {};
  }
}

/** The library's agent knows the proxy, and closes each connection after one call. */
function keptAlive(agent: Agent, { server, proxyUrl, tlsServerName }: Cluster): Agent {
  const host = parseUrl(server)?.host ?? '';
  // Its CONNECT leaves out the brackets around an IPv6 address.
  if (proxyUrl?.startsWith('http') && isIPv6(host))
    Object.assign((agent as Agent & { options: AgentOptions }).options, {
      host: `[${host}]`,
      checkServerIdentity: (_, cert) => checkServerIdentity(tlsServerName ?? host, cert),
    } satisfies AgentOptions);
  // The time limit is for a proxy to open its tunnel. An idle connection stays until the server closes it.
  return Object.assign(agent, KEEP_ALIVE).on('free', (socket: Socket) => socket.setTimeout(0));
}

function decoded(base64: string | undefined): string | undefined {
  return base64 ? Buffer.from(base64, 'base64').toString() : undefined;
}
