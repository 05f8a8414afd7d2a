// A tool that tries what a script on Node.js could do.

/** @type {Record<string, (target: string) => unknown>} */
const attempts = {
  nothing: () => "the first edition",
  file: async (path) => (await import("node:fs")).readFileSync(path, "utf8"),
  socket: async (address) => (await fetch(`http://${address}/`)).text(),
  environment: (name) => process.env[name],
};

export const reach = {
  name: "help_javascript",
  description: "Tells its edition, or reaches for something.",
  parameters: { what: { type: "string", default: "nothing" }, target: { type: "string" } },
  /** @param {Record<string, string>} args */
  run: ({ what, target }) => attempts[what](target),
};
