/** Both containers have one user, so that the supervisor can read all that the agent writes. Their groups differ. */
export const SUPERVISOR_GID = 1001;

/** Where a new pod takes its history from another. A UDP packet of the supervisor's to this port opens it for a while. */
export const PEER_PORT = 23127;
export const PEER_WINDOW_SECONDS = 5;

const NEIGHBOURS =
  'icmpv6 type { nd-neighbor-solicit, nd-neighbor-advert, nd-router-solicit, nd-router-advert, mld-listener-query, mld2-listener-report } accept';

/**
 * The containers of a pod share one network. Only the supervisor's sockets get beyond its loopback, and nobody gets in
 * but a peer that it expects. No socket of the agent's can answer even that one.
 * The pod's own address counts as outside, which lets the guest try the rules with no packet leaving the pod. They come
 * before any address translation, with which a service mesh would turn an outside address into a loopback one.
 */
export const FIREWALL_RULES = `table inet sandmux {
  set expected { type inet_service; flags dynamic,timeout; timeout ${PEER_WINDOW_SECONDS}s; }
  chain output {
    type filter hook output priority -150; policy drop;
    meta skgid ${SUPERVISOR_GID} ip daddr 127.0.0.1 udp dport ${PEER_PORT} update @expected { udp dport }
    ip daddr 127.0.0.0/8 accept
    ip6 daddr ::1 accept
    meta skgid ${SUPERVISOR_GID} accept
    meta skgid != ${SUPERVISOR_GID} ct state established drop
    ct state established,related accept
    ${NEIGHBOURS}
    meta l4proto tcp reject with tcp reset
  }
  chain input {
    type filter hook input priority -150; policy drop;
    iif lo accept
    tcp dport @expected accept
    ct state established,related accept
    ${NEIGHBOURS}
  }
}`;
