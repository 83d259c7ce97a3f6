import { calcPrice, type ModelPrice } from '@pydantic/genai-prices';

export interface PriceQuery {
  model: string;
  /** Absent for a transcript's entry. */
  host?: string;
  serviceTier?: string;
}

/**
 * A model's present prices, from the data that the library was released with. A host that it does not know is taken
 * for a gateway to the model's maker, which may put the maker's name in front.
 */
export function findPrices({ model, host, serviceTier }: PriceQuery): ModelPrice | null {
  const priceContext = serviceTier ? { service_tier: serviceTier } : undefined;
  const atHost = host ? calcPrice({}, model, { providerApiUrl: `https://${host}/`, priceContext }) : null;
  return (atHost ?? calcPrice({}, model.replace(/^.*\//, ''), { priceContext }))?.model_price ?? null;
}
