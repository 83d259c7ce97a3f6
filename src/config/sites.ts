import { imageName } from './entry-types.ts';
import type { KeyTable, Values } from './schema.ts';
import { flag, matching, size } from './value-types.ts';

/** The keys of `[sites.NAME]`. */
export const SITE_KEYS = {
  ssh: {
    type: matching('a destination such as "me@build-box", with no space in it and no dash in front', /^[^\s-]\S*$/),
    help: 'Any destination that ssh knows. Ports, keys and jump hosts go in your ssh configuration. Give this or kubernetes.',
  },
  kubernetes: {
    type: matching('the name of a context, with no dash in front', /^[^\s-][^\r\n]*$/),
    help: 'A context of your kubeconfig. Give this or ssh.',
  },
  namespace: {
    type: matching('lowercase letters, digits and dashes', /^[a-z\d]([a-z\d-]{0,61}[a-z\d])?$/),
    help: 'The Kubernetes namespace that the sessions run in.',
  },
  image: { type: imageName, help: 'Where the cluster pulls the official image from.' },
  storage: { type: size, help: "The size of each session's volume in a cluster. The default is 10GB." },
  storage_class: {
    type: matching('the name of a storage class', /^[a-z\d]([a-z\d.-]*[a-z\d])?$/),
    help: "The storage class of those volumes. The default is the cluster's.",
  },
  localhost: {
    type: flag,
    default: false,
    help: "Lets host_ports, and addresses on localhost in your settings, mean the site's own. Otherwise they are errors there.",
  },
} as const satisfies KeyTable;

export type SiteSetting = Values<typeof SITE_KEYS>;

/** The name becomes part of a socket's path. */
export const SITE_NAME = /^[A-Za-z0-9][\w-]{0,31}$/;
export const SITE_NAME_RULE = 'up to 32 ASCII letters, digits, dashes and underscores, starting with a letter or digit';
