// The texts of the participant's scripts, in the study's language. pages/script_words.py has them.

const WORDS = JSON.parse(document.getElementById("words").textContent);

export const say = (name, values = {}) => (WORDS[name] ?? "").replace(/%\((\w+)\)s/g, (_, key) => values[key]);
