import { calcPrice, waitForUpdate } from '@pydantic/genai-prices';
import fc from 'fast-check';
import * as assert from 'uvu/assert';
import { seeded, tests } from '../../fixtures/harness/index.ts';
import { findPrices } from './price-list.ts';
import { costOf, Prices } from './prices.ts';
import { costText, dollars, NOTHING_SPENT, shortCount } from './spent.ts';

const test = tests('prices');

test("a request costs what the library says, for every model of the agents' makers and in every tier", async () => {
  const makers = (await waitForUpdate()).filter(({ id }) => ['anthropic', 'openai', 'google', 'mistral'].includes(id));
  const count = fc.nat(150_000);
  const usages = fc.sample(fc.tuple(count, count, count, count, count, fc.nat(3)), seeded(5));
  let compared = 0;
  for (const { id: providerId, models } of makers) {
    for (const [{ id }, [input, output, read, short, hour, searches]] of models.flatMap((model) =>
      usages.map((usage) => [model, usage]),
    )) {
      const theirs = {
        ...{ input_tokens: input + read + short + hour, output_tokens: output, web_searches: searches },
        ...{ cache_read_tokens: read, cache_write_tokens: short + hour, cache_write_1h_tokens: hour },
      };
      const expected = calcPrice(theirs, id, { providerId });
      if (!expected) continue;
      const usage = { inputTokens: input, outputTokens: output, cacheReadTokens: read, cacheWriteTokens: short + hour };
      const cost = costOf({ ...usage, hourWriteTokens: hour, webSearches: searches }, expected.model_price);
      assert.ok(Math.abs(cost - expected.total_price) < 1e-9, `${id}: ${cost} is not ${expected.total_price}`);
      compared++;
    }
  }
  assert.ok(compared > 500, `only ${compared} were compared`);
});

test("a gateway has the maker's prices, a service tier its own, and an unknown model none", async () => {
  const direct = findPrices({ model: 'claude-sonnet-4-5', host: 'api.anthropic.com' });
  assert.ok(direct.output_mtok);
  assert.equal(findPrices({ model: 'anthropic/claude-sonnet-4-5', host: 'gateway.test' }), direct);
  const gpt = (serviceTier) => findPrices({ model: 'gpt-5', host: 'chatgpt.com', serviceTier }).output_mtok;
  assert.ok(gpt('priority') > gpt(undefined));
  const prices = new Prices();
  assert.is(JSON.stringify(await prices.find({ model: 'claude-sonnet-4-5' })), JSON.stringify(direct));
  assert.is(await prices.find({ model: 'home-made' }), undefined);
});

test('figures are short, and say what they lack', () => {
  assert.equal([0, 950, 12_345, 999_600, 4_560_000].map(shortCount), ['0', '950', '12.3k', '1M', '4.56M']);
  assert.equal([0, 1e-12, 0.00123, 0.0099999, 12.5].map(dollars), ['$0.00', '$0.00', '$0.0012', '$0.01', '$12.50']);
  const marks = [
    { costUsd: 1, equivalent: true },
    { costUsd: 1, unpriced: true },
    { unpriced: true },
    { incomplete: true },
  ];
  assert.equal(
    marks.map((mark) => costText({ ...NOTHING_SPENT, ...mark })),
    ['~$1.00', '$1.00+', 'unknown', 'unknown'],
  );
});

test.run();
