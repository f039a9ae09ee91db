// Calls a script, and gives a function that returns the answer as JSON once the pending jobs have run.
(script, longest) => {
  const { stringify } = JSON;
  const [inputs, outputs, onOutput] = JSON.parse(__given);
  const SKIP = Symbol("SKIP");
  const quiet = () => {};
  Object.defineProperty(globalThis, "SKIP", { value: SKIP });
  globalThis.console = { log: quiet, info: quiet, warn: quiet, error: quiet, debug: quiet };

  const has = (value, name) => typeof value === "object" && value !== null && Object.hasOwn(value, name);

  // Left to itself, stringify drops what JSON cannot hold, or writes null or {} for it.
  function strict(key) {
    const value = this[key];
    const kind = typeof value;
    if (onOutput && value === undefined && !Array.isArray(this)) return value;
    if (value === null || kind === "string" || kind === "boolean" || Number.isFinite(value)) return value;
    if (kind === "object" && (Array.isArray(value) || Object.prototype.toString.call(value) === "[object Object]")) {
      return value;
    }
    const what = kind === "object" ? `a ${value.constructor.name}` : kind === "number" ? value : `a ${kind}`;
    throw new TypeError(`${key ? `"${key}" in it` : "it"} is ${value === undefined ? value : what}`);
  }

  function answerFor(returned) {
    if (outputs.length === 1 && outputs[0] === "result" && !has(returned, "result")) returned = { result: returned };
    const parts = [];
    for (const name of outputs) {
      if (!has(returned, name) || returned[name] === undefined) return stringify({ missing: name });
      if (returned[name] === SKIP) continue;
      try {
        parts.push(`${stringify(name)}:${stringify(returned[name], strict)}`);
      } catch (error) {
        return stringify({ not_json: name, why: error?.message ?? "out of memory" });
      }
    }
    const text = `{"values":{${parts.join()}}}`;
    return text.length > longest ? "" : text;
  }

  let lacks;
  function guarded(parts, path) {
    const get = (_, key) => {
      // The language itself asks any object for these.
      if (key in parts || typeof key === "symbol" || key === "then" || key === "toJSON") return parts[key];
      lacks ??= `${path}.${key}`;
      throw new ReferenceError(lacks);
    };
    return new Proxy(parts, { get });
  }

  async function callOnOutput({ output, context }) {
    if (context.test) context.test = guarded(context.test, "context.test");
    return { result: (await script(output, guarded(context, "context"))) ?? null };
  }

  let answer = () => {
    throw "The code waits for a promise that never settles.";
  };
  (onOutput ? callOnOutput(inputs) : script(guarded(inputs, "inputs"))).then(
    (returned) => (answer = () => answerFor(returned)),
    (error) => (answer = () => {
      throw error;
    }),
  );
  return () => (lacks ? stringify({ lacks }) : answer());
}
