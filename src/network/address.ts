import ipaddr from 'ipaddr.js';
import { networkInterfaces } from 'node:os';
import { isAddress } from './host.ts';

/** `local` is this machine or its link, where services trust whoever can connect. */
type AddressScope = 'local' | 'private' | 'public';

const LOCAL_RANGES = ['unspecified', 'loopback', 'linkLocal', 'multicast', 'broadcast'];
/** Cloud metadata services that lie outside the link-local ranges: Amazon's and Google's over IPv6, Alibaba's, Azure's. */
const METADATA_ADDRESSES = ['fd00:ec2::254', 'fd20:ce::254', '100.100.100.200', '168.63.129.16'];
/** DHCPv6 gives an interface a lone address, although its neighbours share this many bits. */
const IPV6_LINK_BITS = 64;

export function addressScope(text: string): AddressScope {
  const address = unwrap(ipaddr.process(text));
  const range = address.range();
  if (LOCAL_RANGES.includes(range) || METADATA_ADDRESSES.includes(address.toString())) return 'local';
  // Of IPv6, only 2000::/3 is routed on the internet.
  const isRouted = address.kind() === 'ipv4' || address.match(ipaddr.parseCIDR('2000::/3'));
  return range === 'unicast' && isRouted ? 'public' : 'private';
}

/** Whether an address is this machine's or lies in the subnet of one of its interfaces, which may be a public one. */
export function isOnOwnNetwork(text: string): boolean {
  const written = ipaddr.process(text);
  // Read each time, since a laptop changes networks while its sessions run.
  const interfaces = Object.values(networkInterfaces()).flatMap((entries) => entries ?? []);
  return interfaces.some(({ address, cidr }) => {
    const [own, bits] = ipaddr.parseCIDR(cidr ?? `${address}/32`);
    const shared = Math.min(bits, IPV6_LINK_BITS);
    return [written, unwrap(written)].some((form) => form.kind() === own.kind() && form.match(own, shared));
  });
}

/** Whether a normalised host is an address, and not a name, of this machine or its link. */
export function isLocalAddress(host: string): boolean {
  return isAddress(host) && addressScope(host) === 'local';
}

/** The IPv4 address at which a NAT64 or 6to4 address ends up. */
function unwrap(address: ipaddr.IPv4 | ipaddr.IPv6): ipaddr.IPv4 | ipaddr.IPv6 {
  const bytes = address.toByteArray();
  if (address.range() === 'rfc6052') return ipaddr.fromByteArray(bytes.slice(12));
  return address.range() === '6to4' ? ipaddr.fromByteArray(bytes.slice(2, 6)) : address;
}
