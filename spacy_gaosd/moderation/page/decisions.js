// One scan's decisions. Each is a label, and the marked words if the moderator corrected them.

const LABELS = ["keep", "remove", "skip"];
const STORED = "gaosd:";

class Decisions {
  #prefix;
  #byRow = new Map();
  #history = [];
  isStored = true;
  hasUnsaved = false;

  constructor(scan, onChange) {
    this.#prefix = `${STORED}${scan}:`;
    this.onChange = onChange;
    // Writing is the only sure test of whether a browser will store.
    this.#store(`${this.#prefix}probe`, "1");
    this.#store(`${this.#prefix}probe`, null);
    for (const key of this.#keys()) this.#take(key);
    // Each decision has a key of its own, so two tabs never overwrite each other's work.
    addEventListener("storage", ({ key }) => { this.#take(key ?? ""); onChange(); });
  }

  get(id) { return this.#byRow.get(id) ?? {}; }
  get canUndo() { return this.#history.length > 0; }
  get otherScansKeys() { return this.#keys().filter(key => /^gaosd:q/.test(key) && !key.startsWith(this.#prefix)); }

  // Takes pairs of a row's id and its new decision, as one step to undo.
  change(pairs) {
    if (!pairs.length) return;
    this.#history.push(pairs.map(([id]) => [id, this.get(id)]));
    this.#apply(pairs);
  }

  // Returns the id of the first row that it changed.
  undo() {
    const pairs = this.#history.pop();
    if (pairs) this.#apply(pairs);
    return pairs?.[0][0];
  }

  makeRoom() {
    for (const key of this.otherScansKeys) localStorage.removeItem(key);
    this.isStored = true;
    this.#apply([...this.#byRow]);
  }

  setting(name) { return this.#keys().includes(STORED + name); }
  remember(name, isOn) { this.#store(STORED + name, isOn ? "1" : null); }

  #apply(pairs) {
    for (const [id, decision] of pairs) {
      this.#byRow.set(id, decision);
      this.#store(this.#prefix + id, decision.label || decision.spans ? JSON.stringify(decision) : null);
    }
    this.hasUnsaved = !this.isStored;
    this.onChange();
  }

  #take(key) {
    if (!key.startsWith(this.#prefix)) return;
    this.#byRow.set(Number(key.slice(this.#prefix.length)), JSON.parse(localStorage.getItem(key)) ?? {});
  }

  #keys() {
    try { return Object.keys(localStorage); } catch { return []; }
  }

  #store(key, value) {
    try {
      if (value === null) localStorage.removeItem(key);
      else localStorage.setItem(key, value);
    } catch {
      this.isStored = false;
    }
  }
}
