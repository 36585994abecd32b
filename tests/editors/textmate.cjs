// Runs the TextMate grammar in VS Code's own tokenizer. `./x test` installs that and runs this.
const assert = require("node:assert");
const fs = require("node:fs");
const test = require("node:test");
const oniguruma = require("vscode-oniguruma");
const textmate = require("vscode-textmate");

const FILE = "grammar/bloss.tmLanguage.json";
const engine = oniguruma.loadWASM(fs.readFileSync(require.resolve("vscode-oniguruma/release/onig.wasm")));
const grammar = new textmate.Registry({
  onigLib: engine.then(() => oniguruma),
  loadGrammar: async () => textmate.parseRawGrammar(fs.readFileSync(FILE, "utf8"), FILE),
}).loadGrammar("source.bloss");

// Each piece of text with its innermost scope, less punctuation.
async function tokens(line) {
  const { tokens, ruleStack } = (await grammar).tokenizeLine(line + "\n", textmate.INITIAL);
  assert.equal(ruleStack.depth, 1, `nothing runs on past ${line}`);
  const all = tokens.map((each) => [line.slice(each.startIndex, each.endIndex).trim(), each.scopes.at(-1)]);
  return all.filter(([text, scope]) => text && !/^(punctuation|source)/.test(scope));
}

const CASES = {
  "[lamp_$i : post, lit] { // note": "lamp_ function|$i variable|post inherited|lit inherited|// note comment",
  "prefab post : base {": "prefab storage|post type|base inherited",
  '<test "it lands"> { skip: true }': 'test tag|" string|it lands string|" string|skip property|true language',
  "for $i in 0..$n+1 {": "for loop|$i variable|in loop|0 numeric|.. operator|$n variable|+ operator|1 numeric",
  "let $c = sin(15e-1)/2*#f80;": "let storage|$c variable|= operator|sin function|15e-1 numeric|/ operator|2 numeric|* operator|#f80 color",
  "include ../props.bloss;": "include import|../props.bloss unquoted",
  "model: a//b.glb, scene=2. // c": "model property|a//b.glb unquoted|scene parameter|= operator|2. numeric|// c comment",
  "model: C:\\2024/x_${n}.glb": "model property|C:\\2024/x_ unquoted|${n} variable|.glb unquoted",
  "model: 2024/01/a.glb; timer: 5// t": "model property|2024/01/a.glb unquoted|timer property|5 numeric|// t comment",
  'text: ~a "$b" // c~, "$d': 'text property|~a "$b" // c~ quoted|" string|$d variable',
};

test("each kind of word gets its scope", async () => {
  for (const [line, listed] of Object.entries(CASES)) {
    const found = await tokens(line);
    const expected = listed.split("|").map((each) => each.match(/(.*) (.*)/).slice(1));
    assert.deepEqual(found.map(([text]) => text), expected.map(([text]) => text));
    found.forEach(([text, scope], at) => assert.match(scope, new RegExp(expected[at][1]), `${text} in ${line}`));
  }
});

test("no number in the samples is taken for a word", async () => {
  for (const file of fs.readdirSync("scenes", { recursive: true }).filter((name) => /\.(bloss|bcfg)$/.test(name))) {
    for (const line of fs.readFileSync(`scenes/${file}`, "utf8").split("\n")) {
      const words = (await tokens(line)).filter(([, scope]) => scope.startsWith("string.unquoted"));
      assert.deepEqual(words.filter(([text]) => !/[a-z]/i.test(text)), [], line);
    }
  }
});
