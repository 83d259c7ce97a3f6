// Every Node in a sandbox preloads this, because `fetch`, `http` and `https` ignore the proxy variables.
import { routeFetch } from './route-fetch.ts';
import { routeHttp } from './route-http.ts';

routeFetch();
routeHttp();
