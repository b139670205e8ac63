"use strict";
// The tree explorer. Its whole state is the tree, the node at hand, and whether that node's probe has won.
// The box holds a secret exactly when the board shows that secret's whole game.

const POOL_SHOWN = 20;
const BOARD_ROWS = 9; // empty rows fill the board no further
const byId = (id) => document.getElementById(id);
const trees = JSON.parse(byId("trees").textContent);
let tree, node, won;

/** The root of the nodes that depth-first rows describe, each with its pool. */
function linked(rows) {
  const path = [];
  for (const [probe, guesses, blacks, whites, inPool] of rows) {
    path.length = guesses - 1;
    const child = { probe, guesses, blacks, whites, inPool, parent: path.at(-1), children: [], pool: [] };
    child.parent?.children.push(child);
    path.push(child);
    if (inPool) path.forEach((above) => above.pool.push(child));
  }
  return path[0];
}

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function counted(count, noun) {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : noun.endsWith("s") ? "es" : "s"}`;
}

function pegs(code) {
  const drawn = [...code].map((symbol) => element("b", { style: tree.colors[symbol] ?? "" }, symbol));
  return element("span", { className: "code", role: "img", ariaLabel: code }, ...drawn);
}

function marks({ blacks, whites }) {
  const kind = (place) => (place < blacks ? "black" : place < blacks + whites ? "white" : "none");
  const drawn = Array.from({ length: tree.pegs }, (_, place) => element("i", { className: kind(place) }));
  const words = counted(blacks, "black") + (whites === null ? "" : ` and ${counted(whites, "white")}`);
  return element("span", { className: "marks", role: "img", ariaLabel: words, title: words }, ...drawn);
}

/** The board's rows down to a node, whose probe has had this reply, if any. */
function turns(at, reply) {
  const left = reply?.pool ? `${reply.pool.length.toLocaleString("en")} left` : reply ? "won" : "";
  const row = element("li", {}, pegs(at.probe), reply ? marks(reply) : "", element("small", {}, left));
  return [...(at.parent ? turns(at.parent, at) : []), row];
}

/** An empty row for each further guess that the tree's hardest secret takes. */
function turnsAhead() {
  const row = () => element("li", { className: "ahead", ariaHidden: "true" }, pegs(" ".repeat(tree.pegs)));
  return Array.from({ length: Math.min(worstCase(tree.root), BOARD_ROWS) - node.guesses }, row);
}

function worstCase(at) {
  return at.pool.reduce((worst, winner) => Math.max(worst, winner.guesses), 0);
}

function replyButton(reply, size, words, answer) {
  // The next probe's buttons appear under the pointer, where the second click of a double click must not answer.
  const onclick = (event) => event.detail > 1 || answer();
  const button = element("button", { type: "button", onclick }, marks(reply), words);
  button.style.setProperty("--share", size / Math.max(1, ...node.children.map((child) => child.pool.length)));
  button.dataset.reply = [reply.blacks, reply.whites].filter((count) => count !== null).join();
  return button;
}

function replyButtons() {
  const buttons = node.children.map((child) =>
    replyButton(child, child.pool.length, counted(child.pool.length, "secret"), () => walkTo(child)),
  );
  return node.inPool ? [...buttons, replyButton(tree.win, 1, "wins", () => walkTo(node, true))] : buttons;
}

function stateInWords() {
  if (won) return `The secret is ${node.probe}, found in ${counted(node.guesses, "guess")}.`;
  if (node.children.length === 0) return `Only ${node.probe} is left.`;
  const aside = node.inPool ? "" : ` ${node.probe} cannot be the secret: it is played only to tell them apart.`;
  return (
    `${counted(node.pool.length, "secret")} fit, and none takes more than ${worstCase(node)} guesses in all.` +
    `${aside} What is the reply to ${node.probe}?`
  );
}

function poolInOrder() {
  const rank = (code) => String.fromCharCode(...[...code].map((symbol) => tree.symbols.indexOf(symbol)));
  return node.pool.map((winner) => winner.probe).sort((a, b) => (rank(a) < rank(b) ? -1 : 1));
}

function show(at, hasWon = false) {
  const hadFocus = byId("replies").contains(document.activeElement);
  [node, won] = [at, hasWon];
  byId("turns").replaceChildren(...turns(node, won && tree.win), ...turnsAhead());
  byId("state").textContent = stateInWords();
  byId("replies").replaceChildren(...(won ? [] : replyButtons()));
  byId("pool").replaceChildren(...(won || node.pool.length > POOL_SHOWN ? [] : poolInOrder().map(pegs)));
  // A button that was really disabled would lose the focus.
  byId("back").ariaDisabled = byId("restart").ariaDisabled = !won && !node.parent;
  byId("complaint").textContent = "";
  if (hadFocus) (byId("replies").firstChild ?? byId("back")).focus({ preventScroll: true });
}

/** Shows a node that was reached by a button, and makes the box agree. */
function walkTo(at, hasWon = false) {
  byId("secret").value = hasWon ? at.probe : "";
  show(at, hasWon);
}

/** Shows the game of the secret in the box, or else the start. Text that may yet become a secret gets no complaint. */
function showTyped(isComplete) {
  const typed = byId("secret").value.trim();
  const code = typed.normalize("NFKC").replace(/[\s,()[\]'"-]/g, "").toUpperCase();
  const winner = tree.root.pool.find(({ probe }) => probe === code);
  show(winner ?? tree.root, Boolean(winner));
  if (winner || !(isComplete || code.length >= tree.pegs)) return;
  const problem = typed ? `“${typed}” is not a secret of this game.` : "Type a secret first.";
  byId("complaint").textContent = `${problem} ${tree.rules}`;
}

/** Makes the board follow the menu, with the secret in the box if there is one. */
function chooseTree() {
  if (tree === trees[byId("tree").selectedIndex]) return;
  tree = trees[byId("tree").selectedIndex];
  tree.root ??= linked(tree.rows);
  byId("shown").textContent = `The tree on the board is ${byId("tree").value}.`;
  byId("replies").style.setProperty("--pegs", tree.pegs);
  byId("secret").placeholder = `such as ${tree.root.pool[Math.floor(tree.root.pool.length / 2)].probe}`;
  showTyped(false);
}

byId("tree").onchange = chooseTree;
addEventListener("pageshow", chooseTree); // the browser's Back restores the menu's choice without a change event
byId("secret").oninput = () => showTyped(false);
byId("secret").form.onsubmit = (event) => {
  event.preventDefault();
  showTyped(true);
};
byId("replies").onkeydown = (event) => !(event.repeat && event.key === "Enter"); // a held key is one answer too
byId("back").onclick = () => (won || node.parent) && walkTo(won ? node : node.parent);
byId("restart").onclick = () => walkTo(tree.root);
chooseTree();
