"use strict";
// The tree explorer. Its whole state is the tree, the node at hand, and whether that node's probe has won.

const POOL_SHOWN = 20;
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
  const words = `${counted(blacks, "black")} and ${counted(whites, "white")}`;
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
  return Array.from({ length: worstCase(tree.root) - node.guesses }, row);
}

function worstCase(at) {
  return at.pool.reduce((worst, winner) => Math.max(worst, winner.guesses), 0);
}

function replyButton(reply, size, words, onclick) {
  const button = element("button", { type: "button", onclick }, marks(reply), words);
  button.style.setProperty("--share", size / Math.max(1, ...node.children.map((child) => child.pool.length)));
  button.dataset.reply = `${reply.blacks},${reply.whites}`;
  return button;
}

function replyButtons() {
  const buttons = node.children.map((child) =>
    replyButton(child, child.pool.length, counted(child.pool.length, "code"), () => show(child)),
  );
  return node.inPool ? [...buttons, replyButton(tree.win, 1, "wins", () => show(node, true))] : buttons;
}

function stateInWords() {
  if (won) return `The secret is ${node.probe}, found in ${counted(node.guesses, "guess")}.`;
  if (node.children.length === 0) return `Only ${node.probe} is left.`;
  const aside = node.inPool ? "" : ` ${node.probe} cannot be the secret: it is played only to tell them apart.`;
  return (
    `${counted(node.pool.length, "code")} fit, and each is found by guess ${worstCase(node)}.` +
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
  byId("back").disabled = byId("restart").disabled = !won && !node.parent;
  byId("complaint").textContent = "";
  if (hadFocus) (byId("replies").firstChild ?? byId("back")).focus({ preventScroll: true });
}

function typedWinner() {
  const code = byId("secret").value.normalize("NFKC").replace(/[\s,()[\]'"-]/g, "").toUpperCase();
  return tree.root.pool.find((winner) => winner.probe === code);
}

function showTypedGame(event) {
  event.preventDefault();
  if (!byId("secret").value.trim()) byId("secret").value = byId("secret").placeholder;
  if (typedWinner()) return show(typedWinner(), true);
  const kind = tree.repeats ? "of the symbols" : "different symbols of";
  byId("complaint").textContent = `“${byId("secret").value}” is not a code: give ${tree.pegs} ${kind} ${tree.symbols}.`;
}

/** Shows the chosen tree, at the game of the secret on show if it has that secret too. */
function chooseTree() {
  const secret = won && node.probe;
  tree = trees[byId("tree").selectedIndex];
  tree.root ??= linked(tree.rows);
  byId("replies").style.setProperty("--pegs", tree.pegs);
  const worst = worstCase(tree.root);
  byId("secret").placeholder = tree.root.pool.find((winner) => winner.guesses === worst).probe;
  const winner = tree.root.pool.find(({ probe }) => probe === secret);
  show(winner ?? tree.root, Boolean(winner));
}

byId("tree").append(...trees.map(({ name }) => new Option(name)));
byId("tree").onchange = chooseTree;
byId("secret").form.onsubmit = showTypedGame;
byId("secret").oninput = () => typedWinner() && show(typedWinner(), true);
byId("back").onclick = () => show(won ? node : node.parent);
byId("restart").onclick = () => show(tree.root);
chooseTree();
