// Just enough JSON for the host's requests, which are always well formed.

export class Value {
  /** A string's content, or the spelling of a number, true, false or null. */
  text: string = "";
  /** An array's items, or an object's keys and values in turn. */
  items: Value[] = [];

  /** The member called key, or an empty value. */
  get(key: string): Value {
    for (let i = 0; i < this.items.length; i += 2) {
      if (this.items[i].text == key) return this.items[i + 1];
    }
    return new Value();
  }
}

export function parse(source: string): Value {
  return new Parser(source).value();
}

export function quote(text: string): string {
  let quoted = "";
  for (let i = 0; i < text.length; i++) {
    quoted += "\\u" + text.charCodeAt(i).toString(16).padStart(4, "0");
  }
  return `"${quoted}"`;
}

const QUOTE = 0x22;
const BACKSLASH = 0x5c;

class Parser {
  at: i32 = 0;

  constructor(public source: string) {}

  value(): Value {
    const value = new Value();
    const first = this.next();
    const start = this.at++;
    if (first == '"') {
      value.text = this.restOfString();
    } else if (first == "[" || first == "{") {
      while (!"]}".includes(this.next())) value.items.push(this.value());
      this.at++;
    } else {
      while (!",]} \n".includes(this.source.charAt(this.at))) this.at++;
      value.text = this.source.slice(start, this.at);
    }
    return value;
  }

  /** Moves past white space and separators, and returns the character there. */
  next(): string {
    while (this.at < this.source.length && ",: \n".includes(this.source.charAt(this.at))) this.at++;
    return this.source.charAt(this.at);
  }

  restOfString(): string {
    const parts: string[] = [];
    let start = this.at;
    while (true) {
      const code = this.source.charCodeAt(this.at++);
      if (code != QUOTE && code != BACKSLASH) continue;
      parts.push(this.source.slice(start, this.at - 1));
      if (code == QUOTE) return parts.join("");
      parts.push(this.restOfEscape());
      start = this.at;
    }
  }

  restOfEscape(): string {
    const letter = this.source.charAt(this.at++);
    if (letter == "u") {
      this.at += 4;
      return String.fromCharCode(i32.parse(this.source.slice(this.at - 4, this.at), 16));
    }
    const known = "bfnrt".indexOf(letter);
    return known < 0 ? letter : "\b\f\n\r\t".charAt(known);
  }
}
