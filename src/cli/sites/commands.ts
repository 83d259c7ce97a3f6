import type { Services } from '../../sites/link/session.ts';
import type { CommandGroup } from '../command.ts';
import { JSON_FLAG, type JsonOption } from '../output.ts';

export const siteCommands: CommandGroup = (program) => {
  const site = program.command('site').description('other machines and clusters that sessions can run on');

  site
    .command('list')
    .description('the sites, and whether each answers')
    .argument('[site]', 'only this one')
    .option(...JSON_FLAG)
    .action(async (name: string | undefined, options: JsonOption) =>
      (await import('./list.ts')).listSites(name, options),
    );

  site
    .command('setup')
    .description('make a site ready for this version of sandmux, and say what it still lacks')
    .argument('[site]', 'its name (default: the only one)')
    .option('--apply', 'in a cluster, create the roles that it would print')
    .option(...JSON_FLAG)
    .action(async (name: string | undefined, options: JsonOption) => (await import('./setup.ts')).setUp(name, options));

  site
    .command('test')
    .description('run doctor and profile test there')
    .argument('[site]', 'its name (default: the only one)')
    .option('-p, --profile <name>', 'the profile to test')
    .option(...JSON_FLAG)
    .action(async (name: string | undefined, options: JsonOption) => (await import('./setup.ts')).test(name, options));

  site.command('serve', { hidden: true }).action(async () => {
    await (await import('../../sessions/sites/serve.ts')).serveSite();
    process.exit();
  });

  site.command('keep <id>', { hidden: true }).action(async (id: string) => {
    await (await import('../../sessions/sites/keep.ts')).keepPod(id, { ...process.env });
    // A pod that ended well would complete its Job, which could then make no other.
    process.exit(143);
  });

  site.command('link <site>', { hidden: true }).action(async (name: string) => {
    const { runLink } = await import('../../sites/link/link.ts');
    const services: Services = {
      relaunch: async (id, env) => (await import('../../sessions/site-launch/relaunch.ts')).relaunch(id, env),
      renew: async (id, env) => (await import('../../sessions/site-launch/renew.ts')).renew(id, env),
    };
    await runLink(name, { ...process.env }, services, () => process.stdout.write('ready\n'));
    process.exit();
  });
};
