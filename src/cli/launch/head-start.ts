// The helper's start is the longest wait of `run`, so it begins before the command line has been read. The workspace is
// not known yet, so PATH is not searched.
import { startHelperEarly } from '../../runtimes/bwrap/helper.ts';

if (!process.argv.some((word) => word.startsWith('--runtime'))) startHelperEarly({}, []);
