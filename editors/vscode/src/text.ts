/** Notifications and prompts turn `[label](command:…)` into a link. This keeps it text. */
export function withoutLinks(text: string): string {
  return text.replaceAll("](", "]\u200b(");
}

/** Quick-picks and the status bar turn `$(name)` into an icon, and would swallow a shell's `$(pwd)`. */
export function withoutIcons(text: string): string {
  return text.replaceAll("$(", "$\u200b(");
}

export function oneLine(text: string): string {
  return text.replace(/\s+/g, " ").trim();
}

export function shortened(text: string, length: number): string {
  return text.length <= length ? text : `${text.slice(0, length - 1).trimEnd()}…`;
}

export function joined(...parts: (string | null | undefined | false)[]): string {
  return parts.filter(Boolean).join(" · ");
}

export function duration(milliseconds: number): string {
  const seconds = Math.round(milliseconds / 1000);
  if (seconds === 0) return "";
  return seconds < 60 ? `${seconds}s` : `${Math.floor(seconds / 60)}m ${seconds % 60}s`;
}

/** With the date, unless that is today. */
export function timeOfDay(time: number): string {
  const isToday = new Date(time).toDateString() === new Date().toDateString();
  const day = isToday ? {} : ({ month: "short", day: "numeric" } as const);
  return new Date(time).toLocaleString(undefined, { ...day, hour: "numeric", minute: "2-digit" });
}

const compact = new Intl.NumberFormat("en", { notation: "compact", maximumFractionDigits: 1 });

export function callCount(calls: number | null | undefined): string {
  if (!calls) return "";
  return calls === 1 ? "1 call" : `${calls} calls`;
}

export function tokenCount(tokens: number): string {
  return tokens > 0 ? `${compact.format(tokens)} tokens` : "";
}

export function cost(dollars: number | null | undefined): string {
  if (!dollars) return "";
  return dollars < 0.01 ? "<$0.01" : `$${dollars.toFixed(2)}`;
}

export function errorMessage(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
