// What the page calls things. Our own words suit the model's subject, and the user's stay as they are.

let words = new Map();
let titles = new Map();

export const capital = (text) => text.charAt(0).toUpperCase() + text.slice(1);

/** Take a model's words, and reword what the document says so far, all of which is ours. */
export function useWordsOf(model) {
  words = new Map(Object.entries(model.words));
  titles = new Map([...model.inputs, ...model.constants].map((input) => [input.name, input.label ?? input.name]));
  const texts = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
  while (texts.nextNode()) texts.currentNode.data = reworded(texts.currentNode.data);
}

export const labelOf = (name) => titles.get(name) ?? name; // a test that the site does not do has no field

export const reworded = (text) =>
  text.replace(/\b([a-z]+?)(s?)\b/gi, (whole, word, plural) => {
    const other = words.get(word.toLowerCase());
    if (!other) return whole;
    return (word === capital(word) ? capital(other) : other) + plural;
  });

/** A tag for a template: its fixed parts are reworded, and what is put in is not. */
export const our = (parts, ...values) => String.raw({ raw: parts.map(reworded) }, ...values);
