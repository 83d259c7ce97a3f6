/** Holds the port of the session's proxy, on the sandbox's loopback. */
export const PROXY_PORT_VARIABLE = 'SANDMUX_PROXY_PORT';

/** What programs in a sandbox reach without the proxy: its own loopback. */
export const OWN_HOSTS = ['localhost', '127.0.0.1', '::1', '0.0.0.0'];

/** Unusual, so that it is not the one that a test server inside wants. */
export const USUAL_PROXY_PORT = 23128;
