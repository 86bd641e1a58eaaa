export class Emitter<Events extends Record<string, unknown>> {
  readonly #listeners: { [Name in keyof Events]?: Array<(detail: Events[Name]) => void> } = {};

  on<Name extends keyof Events>(name: Name, listener: (detail: Events[Name]) => void): this {
    (this.#listeners[name] ??= []).push(listener);
    return this;
  }

  protected emit<Name extends keyof Events>(name: Name, detail: Events[Name]): void {
    this.#listeners[name]?.forEach((listener) => listener(detail));
  }
}
