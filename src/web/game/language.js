// The choice of a language at login. It is the browser's own, until the player picks another.

import { $, make } from "./dom.js";

export const chosenLanguage = () => localStorage.language ?? navigator.language;

/** Offers the world's `languages`, of which the first is its default. */
export function startLanguageChoice(languages, onChange) {
  const list = $("language");
  list.append(...languages.map((tag) => make("option", { value: tag }, nativeName(tag))));
  list.value = closestLanguage(languages, chosenLanguage());
  list.parentElement.hidden = languages.length < 2;
  list.onchange = () => {
    localStorage.language = list.value;
    onChange();
  };
}

/** The language that the server will pick: the same, or else another of its regions, or else the default. */
function closestLanguage(languages, wanted) {
  const base = (tag) => tag.split("-")[0];
  return languages.find((tag) => tag === wanted) ?? languages.find((tag) => base(tag) === base(wanted)) ?? languages[0];
}

/** What a language calls itself, or its tag if the browser cannot read that. */
function nativeName(tag) {
  try {
    return new Intl.DisplayNames(tag, { type: "language" }).of(tag);
  } catch {
    return tag;
  }
}
