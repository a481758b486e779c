// The socket to the server. It comes back by itself, and sends again the edits that were not answered.

/** What is sent again, or kept while there is no connection. All else would be out of date by then. */
const EDITS = ["draw", "select", "clear", "clear-outside", "fill", "move", "turn", "paste", "rule", "undo", "redo"];
const RETRY_MS = 500;

/** The server's reason for not doing something. */
export class Refusal extends Error {
  /** @param {Answer} answer */
  constructor({ error, can_force }) {
    super(error);
    this.canForce = can_force === true;
  }
}

export const offline = () => new Refusal({ error: "there is no connection to lifejump" });

/** @param {unknown} message */
export const toJson = (message) =>
  JSON.stringify(message, (_, value) => (typeof value === "bigint" ? String(value) : value));

export class Connection {
  /** The server knows this page by it, and so does nothing twice. */
  #tab = crypto.getRandomValues(new Uint32Array(2)).join("-");
  #lastId = 0;
  /** @type {WebSocket | undefined} */
  #socket;
  /** @type {Map<number, {text: string, isEdit: boolean, settle: (answer: Answer) => void}>} */
  #unanswered = new Map();
  /** @type {Hello | undefined} Only while it is connected. */
  hello;
  onChange = () => {};
  /** @type {(frame: ArrayBuffer) => void} */
  onFrame = () => {};

  get hasUnsentEdits() {
    return this.hello === undefined && this.#unanswered.size > 0;
  }

  open() {
    const socket = new WebSocket(new URL(`socket/${this.#tab}`, location.href.replace(/^http/, "ws")));
    this.#socket = Object.assign(socket, { binaryType: "arraybuffer" });
    socket.onmessage = ({ data }) => (typeof data === "string" ? this.#receive(JSON.parse(data)) : this.onFrame(data));
    socket.onclose = () => {
      this.hello = undefined;
      for (const [id, { isEdit }] of this.#unanswered) {
        if (!isEdit) this.#receive({ id, error: offline().message });
      }
      this.onChange();
      setTimeout(() => this.open(), RETRY_MS);
    };
  }

  /** @param {Answer} answer */
  #receive(answer) {
    if (answer.hello) {
      this.hello = answer.hello;
      for (const { text } of this.#unanswered.values()) this.#socket?.send(text);
      this.onChange();
    } else if (answer.id) {
      this.#unanswered.get(answer.id)?.settle(answer);
      this.#unanswered.delete(answer.id);
    }
  }

  /**
   * Sends a message that has no answer, if there is a connection.
   * @param {object} message
   */
  send(message) {
    if (this.hello) this.#socket?.send(toJson(message));
  }

  /**
   * Sends an intent or a question, and gives the value of its answer.
   * @param {{do?: string, ask?: string, [key: string]: unknown}} message
   * @returns {Promise<Answer["value"]>}
   */
  request(message) {
    const isEdit = EDITS.includes(message.do ?? "");
    if (!this.hello && !isEdit) return Promise.reject(offline());
    const id = ++this.#lastId;
    return new Promise((resolve, reject) => {
      /** @param {Answer} answer */
      const settle = (answer) => (answer.error ? reject(new Refusal(answer)) : resolve(answer.value));
      this.#unanswered.set(id, { text: toJson({ id, ...message }), isEdit, settle });
      this.send({ id, ...message });
    });
  }
}
