import { accent, bold, joined, type Line, lineWidth, muted } from '../ui/index.ts';

/** One of a few words, chosen with the arrows or by typing its start. */
export class ChoiceField {
  /** Absent until the user has chosen, so that the settings still decide. */
  chosen: string | undefined;
  private typed = '';

  constructor(private readonly source: () => { options: string[]; preset: string }) {}

  get value(): string {
    return this.chosen ?? this.source().preset;
  }

  step(by: number): void {
    const { options } = this.source();
    this.chosen = options.at((options.indexOf(this.value) + by) % options.length);
    this.typed = '';
  }

  type(text: string): void {
    for (const start of [this.typed + text, text].map((typed) => typed.toLowerCase())) {
      const match = this.source().options.find((option) => option.toLowerCase().startsWith(start));
      if (!match) continue;
      [this.chosen, this.typed] = [match, start];
      return;
    }
  }

  /** With the focus it shows its neighbours too, as many as fit. */
  line(columns: number, focused: boolean): Line {
    if (!focused) return this.value;
    const shown = [...this.source().options];
    const draw = (): Line =>
      joined(
        shown.map((option) => (option === this.value ? bold(accent(`‹${option}›`)) : muted(option))),
        '  ',
      );
    while (lineWidth(draw()) > columns && shown.indexOf(this.value) > 1) shown.shift();
    return draw();
  }
}
