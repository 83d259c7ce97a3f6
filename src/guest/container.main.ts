// The main process of a container. Its stdin and stdout are the tunnel to the supervisor.
import { serveSupervisor } from './container/serve.ts';

serveSupervisor(process.stdin, process.stdout);
