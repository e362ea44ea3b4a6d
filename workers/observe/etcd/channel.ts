import { addAbortSignal } from 'node:stream';
import {
  CallCredentials,
  Channel,
  ChannelCredentials,
  type ChannelOptions,
  type experimental,
  type ServiceError,
} from '@grpc/grpc-js';
import { joinHostPort } from '../../../core/address.js';
import type { Credentials } from './credentials.js';
import { EtcdError, GrpcError, UNANSWERED, UNFINISHED } from './failure.js';
import { addressOf, type Path } from './path.js';
import { explain, openRelay } from './relay.js';
import { handshake } from './session.js';

export const CHANNEL_OPTIONS: ChannelOptions = {
  'grpc.enable_retries': 0,
  'grpc.enable_http_proxy': 0,
  'grpc.enable_channelz': 0,
  'grpc.service_config_disable_resolution': 1,
  'grpc.use_local_subchannel_pool': 1,
  // Lets etcd go on sending a snapshot through a round trip, and while a part of it is signed and uploaded.
  'grpc-node.flow_control_window': 2 ** 22,
};

export interface Destination {
  path: Path;
  credentials: Credentials;
  /** Aborting closes the channel, and fails its call. */
  signal: AbortSignal;
}

interface MemberChannel {
  channel: Channel;
  explain: (error: ServiceError) => EtcdError;
  close: () => void;
}

/** A grpc-js channel to one member. It dials when the first call is made. */
export async function openChannel({ path, credentials, signal }: Destination): Promise<MemberChannel> {
  signal.throwIfAborted();
  const relay = path.route === 'direct' ? null : await openRelay(path);
  const { host, port } = addressOf(path.endpoint);
  const address = joinHostPort(host, port);
  const security = new MemberCredentials(path, credentials);
  const channel = new Channel(relay ? `ipv4:127.0.0.1:${relay.port}` : `dns:${address}`, security, {
    ...CHANNEL_OPTIONS,
    'grpc.default_authority': address,
  });
  function close(): void {
    signal.removeEventListener('abort', close);
    channel.close();
    security.hangUp();
    relay?.close();
  }
  signal.addEventListener('abort', close);
  return { channel, explain: (error) => explain(causeOf(error, security), relay), close };
}

/** What grpc-js says of its own transport is put as a failed probe would put it. */
function causeOf({ code, details }: ServiceError, { lastError }: MemberCredentials): unknown {
  if (details.startsWith('Name resolution failed')) return new EtcdError('unresolved', details);
  if (details.startsWith('No connection established'))
    return lastError ?? new Error(/\bconnect E[A-Z]+ \S+\d/.exec(details)?.[0] ?? UNANSWERED);
  const isCutOff = /^(Connection dropped|Call cancelled|Received RST_STREAM|Stream refused)/.test(details);
  return new GrpcError(code, isCutOff ? UNFINISHED : details);
}

/** Gives grpc-js the handshake that every connection to a member makes, with its check of identity and its errors. */
class MemberCredentials extends ChannelCredentials {
  /** grpc-js passes an error on only as part of its own text. */
  lastError: unknown;
  readonly #closing = new AbortController();

  constructor(
    private readonly path: Path,
    private readonly credentials: Credentials,
  ) {
    super();
  }

  /** Closing a channel does not close a socket that is stuck in its handshake. */
  hangUp(): void {
    this.#closing.abort();
  }

  _isSecure(): boolean {
    return addressOf(this.path.endpoint).secure;
  }

  _equals(other: ChannelCredentials): boolean {
    return other === this;
  }

  _createSecureConnector(): experimental.SecureConnector {
    return {
      connect: async (raw) => {
        addAbortSignal(
          this.#closing.signal,
          raw.on('error', () => undefined),
        );
        if (!this._isSecure()) return { socket: raw, secure: false };
        const socket = await handshake(raw, this.path, this.credentials).catch((error: unknown) => {
          this.lastError = error;
          throw error;
        });
        // TLS 1.3 refuses a client certificate only after the handshake.
        return { socket: socket.once('error', (error: Error) => (this.lastError = error)), secure: true };
      },
      waitForReady: () => Promise.resolve(),
      getCallCredentials: () => CallCredentials.createEmpty(),
      destroy: () => undefined,
    };
  }
}
