import { accent, bold, joined, type Line, lineWidth, muted } from '../ui/text.ts';

interface Offer {
  options: string[];
  /** What the settings say. */
  preset: string;
  /** The user's choice of last time, which counts while it is among the options. */
  last?: string;
}

/** One of a few words, chosen with the arrows or by typing its start. */
export class ChoiceField {
  private picked: string | undefined;
  private typed = '';

  constructor(
    private readonly offer: () => Offer,
    private readonly onChange?: () => void,
  ) {}

  /** Absent until the user has chosen, so that the settings still decide. */
  get chosen(): string | undefined {
    const { options, last } = this.offer();
    return this.picked ?? options.find((option) => option === last);
  }

  get value(): string {
    return this.chosen ?? this.offer().preset;
  }

  step(by: number): void {
    const { options } = this.offer();
    this.pick(options.at((options.indexOf(this.value) + by) % options.length), '');
  }

  type(text: string): void {
    for (const start of [this.typed + text, text].map((typed) => typed.toLowerCase())) {
      const options = this.offer().options.filter((option) => option.toLowerCase().startsWith(start));
      const match = options.find((option) => option.length === start.length) ?? options[0];
      if (match) return this.pick(match, start);
    }
  }

  /** With the focus it shows its neighbours too, as many as fit. */
  line(columns: number, focused: boolean): Line {
    if (!focused) return this.value;
    const { value } = this;
    const shown = [...this.offer().options];
    const draw = (): Line =>
      joined(
        shown.map((option) => (option === value ? bold(accent(`‹${option}›`)) : muted(option))),
        '  ',
      );
    while (lineWidth(draw()) > columns && shown.indexOf(value) > 1) shown.shift();
    return draw();
  }

  private pick(option: string | undefined, typed: string): void {
    [this.picked, this.typed] = [option, typed];
    this.onChange?.();
  }
}
