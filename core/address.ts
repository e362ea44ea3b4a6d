export interface HostPort {
  /** Without brackets, also for IPv6. */
  host: string;
  port: number;
  secure: boolean;
}

export function parseUrl(url: string): HostPort | null {
  const parsed = /^https?:\/\//i.test(url) && URL.parse(url);
  if (!parsed) return null;
  const { hostname, port, protocol } = parsed;
  const secure = protocol === 'https:';
  return { host: hostname.replace(/^\[|\]$/g, ''), port: Number(port) || (secure ? 443 : 80), secure };
}

export function joinHostPort(host: string, port: number): string {
  return host.includes(':') ? `[${host}]:${port}` : `${host}:${port}`;
}

export function urlOf({ host, port, secure }: HostPort): string {
  return `${secure ? 'https' : 'http'}://${joinHostPort(host, port)}`;
}

/** One spelling for each endpoint, with etcdctl's leniency about the scheme. Null if it is no endpoint. */
export function normalizeEndpoint(written: string, secure: boolean): string | null {
  // A member may advertise a URL with a login, which etcd ignores. Its password is redacted as it is read.
  const text = written.replace(/(?<=:\/\/)[^/:]*:\[redacted\]@/, '');
  // A URL parser would drop a login or a path in silence, and take a list for one host.
  if (!/^(?:https?:\/\/)?[^@?#,/\\\s]+\/?$/i.test(text) || /:0*\/?$/.test(text)) return null;
  const parsed = parseUrl(text.includes('://') ? text : `${secure ? 'https' : 'http'}://${text}`);
  if (!parsed) return null;
  const port = /:\d+\/?$/.test(text) ? parsed.port : 2379;
  return `${parsed.secure ? 'https' : 'http'}://${joinHostPort(parsed.host, port)}`;
}

/** Compares host names without case, and IPv6 addresses however they are abbreviated. */
export function sameHost(a: string, b: string): boolean {
  return canonicalHost(a) === canonicalHost(b);
}

/** A journal gives a host's short name, and its Node may have the full one. */
export function isSameNode(a: string, b: string): boolean {
  const [one, other] = [`${a.toLowerCase()}.`, `${b.toLowerCase()}.`];
  return one.startsWith(other) || other.startsWith(one);
}

function canonicalHost(host: string): string {
  const ipv6 = host.includes(':') ? parseUrl(`http://[${host}]`)?.host : undefined;
  return ipv6 ?? host.toLowerCase().replace(/\.$/, '');
}
