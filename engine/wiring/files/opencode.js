// Connects OpenCode to counsel: each handler forwards its arguments to `counsel hook opencode`.
import { execFile } from "node:child_process"

const program = "counsel"

export const Counsel = async ({ client, directory }) => {
  // Any failure, a missing binary included, is an empty answer.
  const ask = (hook, input, output) =>
    new Promise((resolve) => {
      const child = execFile(program, ["hook", "opencode"], { cwd: directory, timeout: 15000 }, (_, stdout) => resolve(stdout))
      child.stdin.on("error", () => {})
      child.stdin.end(JSON.stringify({ hook, cwd: directory, input, output }))
    })
      .then((stdout) => JSON.parse(stdout))
      .catch(() => ({}))

  // A warning from before a call can reach the model only in that call's result.
  const warnings = new Map()

  return {
    "chat.message": async (input, output) => {
      const { text } = await ask("chat.message", input, output)
      const last = output.parts.at(-1)
      if (text && last) {
        output.parts.push({ id: `${last.id}c`, sessionID: last.sessionID, messageID: last.messageID, type: "text", text, synthetic: true })
      }
    },
    "tool.execute.before": async (input, output) => {
      if (input.tool !== "bash") return
      const { text, block } = await ask("tool.execute.before", input, output)
      if (block) throw new Error(text)
      if (text) warnings.set(input.callID, text)
    },
    "tool.execute.after": async (input, output) => {
      const { text } = await ask("tool.execute.after", input, output)
      const notes = [warnings.get(input.callID), text].filter(Boolean)
      warnings.delete(input.callID)
      if (notes.length > 0 && typeof output.output === "string") output.output += `\n\n${notes.join("\n")}`
    },
    event: async ({ event }) => {
      const failed = event.type === "message.part.updated" && event.properties.part.state?.status === "error"
      if (!failed && event.type !== "session.idle") return
      const { text } = await ask("event", event)
      // OpenCode cannot be kept from stopping, so the user is told.
      if (text) await client.tui.showToast({ body: { message: text, variant: "warning" } }).catch(() => {})
    },
  }
}
