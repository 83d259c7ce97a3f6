// Prints one model's prices. It is a program of its own, so that no supervisor holds the list of all models.
import { findPrices, type PriceQuery } from './price-list.ts';

process.stdout.write(JSON.stringify(findPrices(JSON.parse(process.argv[2] ?? '') as PriceQuery)));
