import { defaultRaise, type Limits, type Readings, WATCHED } from '../../../limits/limits.ts';
import type { Supervised } from '../../core/feature.ts';
import { showBanner } from './banner.ts';

const ITEM_ID = 'timeout-warning';
const WARN_AHEAD_SECONDS = 300;

/** Warns once, five minutes before the timeout. A timeout that was never further off than that gets no warning. */
export class TimeoutWarning {
  private armed = false;
  private hideBanner?: () => void;

  constructor(
    private readonly session: Supervised,
    private readonly raise: (limits: Partial<Limits>) => Promise<void>,
  ) {}

  update(limits: Limits, readings: Readings): void {
    if (limits.timeoutSeconds === null) return;
    if (limits.timeoutSeconds - (readings.timeoutSeconds ?? 0) > WARN_AHEAD_SECONDS) {
      this.armed = true;
      this.withdraw();
    } else if (this.armed) {
      this.armed = false;
      this.show(limits.timeoutSeconds, defaultRaise('timeoutSeconds', limits, readings));
    }
  }

  withdraw(): void {
    this.session.withdraw(ITEM_ID);
    this.hideBanner?.();
    this.hideBanner = undefined;
  }

  private show(limit: number, timeoutSeconds: number): void {
    const { format } = WATCHED.timeoutSeconds;
    const detail = `5 minutes are left of the timeout of ${format(limit)}`;
    const choices = [
      { key: 'c', label: `extend to ${format(timeoutSeconds)}` },
      { key: 'd', label: 'dismiss' },
    ];
    this.hideBanner = showBanner(this.session, [detail]);
    this.session.ask({ id: ITEM_ID, kind: 'limit', detail, choices }, (key) =>
      key === 'c' ? this.raise({ timeoutSeconds }) : this.withdraw(),
    );
  }
}
