// A scripted tool. It does what steps.json, beside it, has for its step.
const fs = require("node:fs");
const path = require("node:path");

const [tool, ...words] = process.argv.slice(2);
const step = process.env.MOOT_STEP;
const prompt = fs.readFileSync(0, "utf8");
const reply = JSON.parse(fs.readFileSync(path.join(__dirname, "steps.json"), "utf8"))[step];
if (reply.hang) {
  require("node:child_process").spawn(process.execPath, ["-e", "setInterval(() => {}, 1000)"], {
    detached: true,
    stdio: "ignore",
  });
}
fs.appendFileSync(path.join(__dirname, "calls.jsonl"), `${JSON.stringify({ tool, step, words, prompt })}\n`);
for (const [file, text] of Object.entries(reply.write ?? {})) {
  fs.mkdirSync(path.dirname(file), { recursive: true });
  fs.writeFileSync(file, text);
}
if (reply.say) fs.writeSync(1, typeof reply.say === "string" ? reply.say : JSON.stringify(reply.say));
