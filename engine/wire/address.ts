import { hexDigits } from './text.ts';

/** A GID as `show_gids` prints it: eight groups of four lower-case hex digits. */
export type Gid = string;

/** As `ip link` prints it: six pairs of lower-case hex digits. */
export type Mac = string;

export const ZERO_GID: Gid = gidOf([0, 0, 0, 0, 0, 0, 0, 0]);

function gidOf(groups: number[]): Gid {
  return groups.map((group) => hexDigits(group, 4)).join(':');
}

/** An InfiniBand GID: a subnet prefix and a GUID, of 64 bits each. */
export function gidOfHalves(prefix: bigint, guid: bigint): Gid {
  return gidOf([prefix, guid].flatMap((half) => [48n, 32n, 16n, 0n].map((shift) => Number((half >> shift) & 0xffffn))));
}

export function ipv4Gid(address: number): Gid {
  return gidOf([0, 0, 0, 0, 0, 0xffff, address >>> 16, address & 0xffff]);
}

function groupsOf(gid: Gid): number[] {
  return gid.split(':').map((group) => Number.parseInt(group, 16));
}

/** The value of a hex digit of either case. */
function digitAt(text: string, at: number): number {
  const code = text.charCodeAt(at);
  return (code & 0xf) + 9 * (code >> 6);
}

/** Reads pairs of digits, with a colon after each `groupBytes` of them. A capture does this for every frame. */
function hexBytes(text: string, length: number, groupBytes: number): Uint8Array {
  const bytes = new Uint8Array(length);
  for (let index = 0; index < length; index++) {
    const at = 2 * index + Math.floor(index / groupBytes);
    bytes[index] = 16 * digitAt(text, at) + digitAt(text, at + 1);
  }
  return bytes;
}

export function gidBytes(gid: Gid): Uint8Array {
  return hexBytes(gid, 16, 2);
}

/** Reads the first 16 bytes. */
export function gidFromBytes(bytes: Uint8Array): Gid {
  return gidOf(Array.from({ length: 8 }, (_, group) => ((bytes[2 * group] ?? 0) << 8) | (bytes[2 * group + 1] ?? 0)));
}

export function macBytes(mac: Mac): Uint8Array {
  return hexBytes(mac, 6, 1);
}

function macFrom(octets: number[]): Mac {
  return octets.map((octet) => hexDigits(octet & 0xff, 2)).join(':');
}

/** The locally administered address 02:00:00 and then these 24 bits. */
export function macOf(serial: number): Mac {
  return macFrom([2, 0, 0, serial >>> 16, serial >>> 8, serial]);
}

/** The link-local address that an interface makes from its MAC address (RFC 4291, appendix A). */
export function linkLocalOf(mac: Mac): Gid {
  const [a = 0, b = 0, c = 0, d = 0, e = 0, f = 0] = groupsOf(mac);
  return gidOf([0xfe80, 0, 0, 0, ((a ^ 2) << 8) | b, (c << 8) | 0xff, 0xfe00 | d, (e << 8) | f]);
}

/** The reverse of `linkLocalOf`, as Linux's `rdma_get_ll_mac`. */
export function macInLinkLocal(gid: Gid): Mac {
  const [a = 0, b = 0, c = 0, d = 0] = groupsOf(gid).slice(4);
  return macFrom([(a >>> 8) ^ 2, a, b >>> 8, c, d >>> 8, d]);
}

export function isLinkLocal(gid: Gid): boolean {
  return gid.startsWith('fe80:0000:0000:0000:');
}

export function isIpv4Gid(gid: Gid): boolean {
  return gid.startsWith('0000:0000:0000:0000:0000:ffff:');
}

function parseGroups(text: string): number[] {
  return (text === '' ? [] : text.split(':')).flatMap((group) => {
    if (/^[0-9a-f]{1,4}$/i.test(group)) return [Number.parseInt(group, 16)];
    const octets = /^(\d{1,3})\.(\d{1,3})\.(\d{1,3})\.(\d{1,3})$/.exec(group)?.slice(1).map(Number);
    if (!octets || octets.some((octet) => octet > 255)) return [Number.NaN];
    const [a = 0, b = 0, c = 0, d = 0] = octets;
    return [(a << 8) | b, (c << 8) | d];
  });
}

/** Reads any spelling of an IPv6 address, such as "::ffff:10.0.1.2". */
export function parseGid(text: string): Gid | null {
  const [head = [], tail, ...extra] = text.split('::').map(parseGroups);
  const zeros = tail ? Array<number>(Math.max(1, 8 - head.length - tail.length)).fill(0) : [];
  const groups = [...head, ...zeros, ...(tail ?? [])];
  return extra.length === 0 && groups.length === 8 && !groups.some(Number.isNaN) ? gidOf(groups) : null;
}

/** Reads an IPv4 or IPv6 address. */
export function parseIp(text: string): Gid | null {
  if (text.includes(':')) return parseGid(text);
  return text.includes('.') ? parseGid(`::ffff:${text}`) : null;
}

/** As `ip` prints it: dotted if IPv4, and otherwise with the longest run of zeros left out (RFC 5952). */
export function formatIp(address: Gid): string {
  const groups = groupsOf(address);
  if (isIpv4Gid(address)) {
    const octets = groups.slice(6).flatMap((group) => [group >>> 8, group & 0xff]);
    return octets.join('.');
  }
  const text = groups.map((group) => group.toString(16)).join(':');
  const [longest] = [...text.matchAll(/(^|:)0(:0)+(:|$)/g)].sort((a, b) => zerosIn(b[0]) - zerosIn(a[0]));
  return longest ? `${text.slice(0, longest.index)}::${text.slice(longest.index + longest[0].length)}` : text;
}

function zerosIn(run: string): number {
  return run.replaceAll(':', '').length;
}

/** An address with its subnet, such as 10.1.0.2/16. The length counts 32 bits for IPv4 and 128 for IPv6. */
export interface Prefix {
  readonly address: Gid;
  readonly length: number;
}

function addressBits(address: Gid): number {
  return isIpv4Gid(address) ? 32 : 128;
}

/** Without a length, the prefix is the one address. */
export function parsePrefix(text: string): Prefix | null {
  const [, ip = '', digits] = /^([^/]+)(?:\/(\d{1,3}))?$/.exec(text) ?? [];
  const address = parseIp(ip);
  if (address === null) return null;
  const length = digits === undefined ? addressBits(address) : Number(digits);
  return length <= addressBits(address) ? { address, length } : null;
}

export function formatPrefix({ address, length }: Prefix): string {
  return `${formatIp(address)}/${length}`;
}

/** The prefix with its host bits cleared. */
export function networkOf({ address, length }: Prefix): Prefix {
  const keptBits = 128 - addressBits(address) + length;
  if (keptBits >= 128) return { address, length };
  // Every route lookup comes here, so it cuts the text: four bits to a digit, and a colon after four digits.
  const at = (keptBits >> 2) + (keptBits >> 4);
  const digit = Number.parseInt(address.charAt(at), 16) & (0xf0 >> (keptBits & 3));
  return { address: address.slice(0, at) + digit.toString(16) + ZERO_GID.slice(at + 1), length };
}

export function inPrefix(address: Gid, prefix: Prefix): boolean {
  if (isIpv4Gid(address) !== isIpv4Gid(prefix.address)) return false;
  return networkOf({ address, length: prefix.length }).address === networkOf(prefix).address;
}
