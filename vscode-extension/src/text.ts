// Text from code, agents and models must stay text.

/** For notifications, lenses, quick picks and the status bar, which turn `[a](b)` into a link and `$(a)` into an icon. */
export function plain(text: string): string {
  return text.replace(/([\]$])\(/g, "$1\u200b(");
}

export function counted(count: number, noun: string): string {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}
