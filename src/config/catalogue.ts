import { BOUNDS } from './bounds.ts';
import { type Layer, profileId } from './layer.ts';
import { errorAt } from './source.ts';
import { suggest } from './suggest.ts';

/** What a profile is, gathered from every file that has a table for it. */
export interface Definition {
  name: string;
  description: string;
  roles: string[];
  builtIn: boolean;
  parent?: Definition;
}

/** Every profile by the `profileId` of its name, then again by that of each role. */
export type Catalogue = Map<string, Definition>;

/** Also checks all that points at a profile: roles, `extends` and `default_profile`. */
export function catalogueProfiles(layers: Layer[]): Catalogue {
  const catalogue: Catalogue = new Map();
  for (const layer of layers) {
    for (const [id, { name, values }] of layer.profiles) {
      const known = catalogue.get(id) ?? { name, description: '', roles: [], builtIn: layer.origin === 'built-in' };
      catalogue.set(id, { ...known, description: values.description ?? known.description });
    }
  }
  addRoles(catalogue, layers);
  linkParents(catalogue, layers);
  const chooser = layers.findLast((layer) => layer.top.default_profile);
  const chosen = chooser?.top.default_profile;
  if (chosen && !catalogue.has(profileId(chosen))) {
    throw errorAt(chooser, ['default_profile'], `is "${chosen}"`, unknownProfileCure(catalogue, chosen));
  }
  return catalogue;
}

export function unknownProfileCure(catalogue: Catalogue, name: string): string {
  return suggest(name, [...catalogue.keys()], 'profiles and roles');
}

/** A later file may take a role over. A profile's own name always wins over a role. */
function addRoles(catalogue: Catalogue, layers: Layer[]): void {
  const holders = new Map<string, { role: string; holder: string; layer: Layer }>();
  for (const layer of layers) {
    for (const [holder, { name, values }] of layer.profiles) {
      for (const [index, role] of (values.roles ?? []).entries()) {
        const rival = holders.get(profileId(role));
        if (rival?.layer === layer && rival.holder !== holder) {
          const problem = `has "${role}", and so has the profile ${rival.holder}`;
          throw errorAt(layer, ['profiles', name, 'roles', index], problem, 'Give the role to one of them.');
        }
        holders.set(profileId(role), { role, holder, layer });
      }
    }
  }
  for (const [id, { role, holder }] of holders) {
    const definition = catalogue.get(holder);
    if (!definition || (catalogue.has(id) && id !== holder)) continue;
    definition.roles.push(role);
    catalogue.set(id, definition);
  }
}

function linkParents(catalogue: Catalogue, layers: Layer[]): void {
  const links = new Map<Definition, { layer: Layer; name: string; parent: string }>();
  for (const layer of layers) {
    for (const [id, { name, values }] of layer.profiles) {
      const definition = catalogue.get(id);
      if (definition && values.extends) links.set(definition, { layer, name, parent: values.extends });
    }
  }
  for (const [definition, { parent }] of links) definition.parent = catalogue.get(profileId(parent));
  for (const [definition, { layer, name, parent }] of links) {
    const fault = definition.parent ? chainFault(definition) : unknownProfileCure(catalogue, parent);
    if (fault) throw errorAt(layer, ['profiles', name, 'extends'], `is "${parent}"`, fault);
  }
}

function chainFault(start: Definition): string | undefined {
  const chain = new Set([start]);
  for (let link = start.parent; link; link = link.parent) {
    const names = link === start && [...chain, start].map(({ name }) => name).join(' → ');
    if (names) return `That makes a circle: ${names}. Remove one of these extends.`;
    // A circle further up is reported at one of its own members.
    if (chain.has(link)) return undefined;
    if (chain.add(link).size > BOUNDS.extendsDepth) {
      return `At most ${BOUNDS.extendsDepth} profiles may lie on top of each other. Shorten the chain.`;
    }
  }
  return undefined;
}
