// Narrows the list of error messages to those that hold every word typed, or that fit it with their slots filled in.

import { keepPlace, keptPlace, returnTo } from "./place.js";

const SLOT = "\0";
const MOST_WORDS = 100;

function messageOf(item) {
  const code = item.querySelector("code");
  const slotted = [...code.childNodes].map((node) => (node.nodeName === "VAR" ? SLOT : node.textContent)).join("");
  // Letters that touch a slot belong to it, as in torch.{kind}Tensor.
  const parts = (slotted.toLowerCase().match(/[a-z\0]+/g) ?? []).map((part) => (part.includes(SLOT) ? SLOT : part));
  return { item, text: code.textContent.toLowerCase(), parts };
}

const box = document.getElementById("tw-filter");
const article = box.closest("article");
const groups = [...document.querySelectorAll(".tw-message-group")].map((details) => ({
  details,
  heading: details.previousElementSibling,
  messages: [...details.querySelectorAll("li")].map(messageOf),
}));
const messages = groups.flatMap((group) => group.messages);
const counted = (count) => `${count} message${count === 1 ? "" : "s"}`;

/** Returns how many words meet the message's own, where the two overlap. A slot takes any words. */
function overlap(words, parts) {
  // row[n] is the best count for the words so far against the first n parts.
  let row = Array(parts.length + 1).fill(0);
  let best = 0;
  words.forEach((word, index) => {
    const isLast = index === words.length - 1; // so it may be half typed
    const next = [0];
    parts.forEach((part, n) => {
      if (part === SLOT) next.push(Math.max(next[n], row[n + 1]));
      else next.push(part === word || (isLast && part.startsWith(word)) ? row[n] + 1 : -Infinity);
    });
    row = next;
    best = Math.max(best, row.at(-1));
  });
  return Math.max(best, ...row);
}

function matching(words) {
  const shown = new Set(messages.filter(({ text }) => words.every((word) => text.includes(word))));
  const fits = messages.filter((message) => !shown.has(message)).map((message) => [message, overlap(words, message.parts)]);
  // Two words in a row may be chance, so they count only in a short text that nothing else fits.
  const least = shown.size ? Math.max(3, words.length / 2) : words.length > 4 ? 3 : 2;
  const best = Math.max(least, ...fits.map(([, count]) => count));
  for (const [message, count] of fits) if (count >= best) shown.add(message);
  return shown;
}

function filter() {
  // The list has no names of exceptions.
  const words = box.value.toLowerCase().replace(/^\s*[\w.]+(error|warning):/, "").match(/[a-z]+/g) ?? [];
  const shown = matching(words.slice(0, MOST_WORDS));
  for (const message of messages) message.item.hidden = !shown.has(message);
  for (const { details, heading, messages: own } of groups) {
    const count = own.filter((message) => shown.has(message)).length;
    details.hidden = heading.hidden = !count;
    details.open = words.length > 0;
    details.firstElementChild.textContent = counted(count);
  }
  document.getElementById("tw-filter-count").textContent = shown.size
    ? counted(shown.size)
    : "No message fits these words. Try fewer, or paste the whole error into the search box.";
}

const place = keptPlace();
document.getElementById("tw-filter-box").hidden = false;
if (place) box.value = place.text;
box.addEventListener("input", filter);
filter();
if (place) returnTo(place, article);
keepPlace(article, () => ({ text: box.value }));
