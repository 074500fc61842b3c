// Makes an element match new HTML while keeping the nodes that stay, and with them
// the focus, the text selection, scroll positions and whatever the user has typed.

// Once a node is on the page, these record what the user or a script did.
const BROWSER_OWNED = new Set(["style", "open", "data-selected"]);

export function parse(html) {
  const template = document.createElement("template");
  template.innerHTML = html;
  return template.content;
}

export function morphChildren(parent, wanted) {
  const ids = new Set([...wanted.children].map((child) => child.id));
  for (const child of [...parent.children]) if (child.id && !ids.has(child.id)) child.remove();
  const named = new Map([...parent.children].filter((child) => child.id).map((child) => [child.id, child]));

  let cursor = parent.firstChild;
  for (const next of [...wanted.childNodes]) {
    const kept = next.id ? named.get(next.id) : cursor && !cursor.id && cursor;
    if (!kept || kept.nodeName !== next.nodeName) {
      parent.insertBefore(next, cursor);
      continue;
    }
    // Moving a node would blur it, so drop what stands in its way instead.
    while (cursor !== kept && !cursor.id) cursor = dropAndAdvance(cursor);
    if (cursor === kept) cursor = cursor.nextSibling;
    else parent.insertBefore(kept, cursor);
    morph(kept, next);
  }
  while (cursor) cursor = dropAndAdvance(cursor);
}

function dropAndAdvance(node) {
  const following = node.nextSibling;
  node.remove();
  return following;
}

export function morph(node, wanted) {
  if (node.isEqualNode(wanted)) return;
  if (node.nodeType !== Node.ELEMENT_NODE) {
    node.nodeValue = wanted.nodeValue;
    return;
  }
  // Custom elements draw themselves from their attributes.
  const custom = node.localName.includes("-");
  for (const { name } of [...node.attributes]) {
    if (!wanted.hasAttribute(name) && !BROWSER_OWNED.has(name) && !custom) node.removeAttribute(name);
  }
  for (const { name, value } of wanted.attributes) {
    if (node.getAttribute(name) === value || BROWSER_OWNED.has(name)) continue;
    node.setAttribute(name, value);
    // A field once typed in ignores its attribute, but must follow a change made in another tab.
    if (name === "value" && value && node !== document.activeElement) node.value = value;
  }
  if (!custom) morphChildren(node, wanted);
}
