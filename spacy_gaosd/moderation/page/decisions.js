// The decisions that this browser stores, each under the id of its comment.
//
// A decision has a `label`, the `spans` if the moderator corrected them, the time `at` which it was
// made, and a random name of the browser `by` which it was made. If an imported decision differs,
// that is kept in `theirs`.

const LABELS = ["keep", "remove", "skip"];
const STORED = "gaosd:";
// Version 1 of the keys is q, a hash of the scan and the row's place. Version 2 is c and a hash.
const DECISION_KEY = /^gaosd:[qc]/;

const isConflict = ({ label, theirs }) => Boolean(theirs) && !theirs.isSettled && theirs.label !== label;

// If a file's script asks for storage before Chromium has noted that the page is open, it gets an
// empty one that saves nothing, with no error. Reading the cookies waits until it has.
function waitForStorage() {
  try { return document.cookie; } catch { return null; }
}

class Decisions {
  #byId = new Map();
  // What the storage held when this tab last looked. A difference is another tab's work.
  #lastSeen = new Map();
  #ownKeys = new Set();
  #history = [];
  isStored = true;
  hasUnsaved = false;

  constructor({ scan, rows }, onChange) {
    this.onChange = onChange;
    waitForStorage();
    this.me = this.#read(`${STORED}me`) ?? `m${Math.random().toString(36).slice(2, 10)}`;
    // Writing is the only sure test of whether a browser will store.
    this.#write(`${STORED}me`, this.me);
    for (const { id, place } of rows) {
      const olderKey = `${STORED}${scan}:${place}`, older = this.#read(olderKey);
      this.#ownKeys.add(STORED + id).add(olderKey);
      this.#lastSeen.set(id, null);
      if (this.#refresh(id) || !older) continue;
      this.#byId.set(id, { ...JSON.parse(older), by: this.me });
      this.#save(id);
    }
    // Each decision has a key of its own, so two tabs never overwrite each other's work.
    addEventListener("storage", ({ key }) => key && this.#refresh(key.slice(STORED.length)) && onChange());
  }

  get(id) { return this.#byId.get(id) ?? {}; }
  get canUndo() { return this.#history.length > 0; }

  get otherQueuesKeys() {
    try {
      return Object.keys(localStorage).filter(key => DECISION_KEY.test(key) && !this.#ownKeys.has(key));
    } catch {
      return [];
    }
  }

  // The moderator's own label or spans. A label settles any conflict.
  decide(id, change) {
    this.#refresh(id);
    const { theirs, ...before } = this.get(id);
    const other = theirs && change.label ? { ...theirs, isSettled: true } : theirs;
    this.change([[id, { ...before, ...change, theirs: other, by: this.me, at: this.#timeAfter(id) }]]);
  }

  // Takes pairs of an id and its new decision, as one step to undo.
  change(pairs) {
    if (!pairs.length) return;
    this.#history.push(new Map(pairs.map(([id]) => [id, this.get(id)])));
    this.#apply(pairs);
  }

  // Returns the id of the first row that it changed, if another tab has not changed them all since.
  undo() {
    const step = this.#history.at(-1) ?? new Map();
    for (const id of step.keys()) this.#refresh(id);
    this.#history.pop();
    // What was undone may have been exported, and what takes its place must count as later.
    const restored = ([id, before]) => [id, before.by === this.me ? { ...before, at: this.#timeAfter(id) } : before];
    this.#apply(Array.from(step, restored));
    return step.keys().next().value;
  }

  makeRoom() {
    for (const key of this.otherQueuesKeys) localStorage.removeItem(key);
    this.isStored = true;
    this.#write(`${STORED}me`, this.me);
    this.#apply([...this.#byId]);
  }

  setting(name) { return this.#read(STORED + name) !== null; }
  remember(name, isOn) { this.#write(STORED + name, isOn ? "1" : null); }

  // A colleague's clock may be ahead of this one.
  #timeAfter(id) { return Math.max(Date.now(), (this.get(id).at ?? 0) + 1); }

  #apply(pairs) {
    for (const [id, decision] of pairs) {
      this.#byId.set(id, decision);
      this.#save(id);
    }
    this.hasUnsaved = !this.isStored;
    this.onChange();
  }

  // An empty decision is stored too, or one of version 1 would come back in its place.
  #save(id) {
    this.#write(STORED + id, JSON.stringify(this.get(id)));
    this.#lastSeen.set(id, this.#read(STORED + id));
  }

  // Takes what is stored, and says whether that was new. This tab can then no longer undo the row.
  #refresh(id) {
    const stored = this.#read(STORED + id);
    if (!this.#lastSeen.has(id) || stored === this.#lastSeen.get(id)) return false;
    this.#lastSeen.set(id, stored);
    this.#byId.set(id, JSON.parse(stored) ?? {});
    for (const step of this.#history) step.delete(id);
    return true;
  }

  #read(key) {
    try { return localStorage.getItem(key); } catch { return null; }
  }

  #write(key, value) {
    try {
      if (value === null) localStorage.removeItem(key);
      else localStorage.setItem(key, value);
    } catch {
      this.isStored = false;
    }
  }
}
