// uptake's plugin for OpenCode. `uptake init` rewrites this file, and `uptake uninstall` removes it.
// It hands events to uptake's hook, with no shell, and carries out the reply. No failure reaches OpenCode.
import { spawn } from "node:child_process"
import { randomUUID } from "node:crypto"
import { existsSync, readFileSync, realpathSync, statSync } from "node:fs"
import { join, resolve } from "node:path"
import { isMainThread } from "node:worker_threads"

const SETTINGS = {}

// In seconds. A hook that is no longer waited for goes on until its limit, and its reply comes later.
const WAIT = { event: 5, check: 10, exit: 3, grade: 1 }
const LIMIT = 15
const REST = 60 // no hook is started for this long after one has hung
const BROKEN = "uptake did not receive this command. Run `uptake doctor` for the cause."
// OpenCode runs any !`…` in a command's arguments through a shell once they are in its template, and adds
// them to a template that has no placeholder. This placeholder takes none of them.
const NO_ARGUMENTS = "$999999999"
const served = (globalThis[Symbol.for("uptake.served")] ??= new WeakSet())

export const Uptake = async (input) => {
  const repository = await quietly(servedRepository)(input.worktree)
  if (!repository || served.has(input) || process.env.UPTAKE_NESTED) return {}
  served.add(input) // the plugin for every repository may stand beside this one's
  const { client, directory } = input
  const sessions = new Map()
  const begun = new Set() // in this process, and so with no earlier context
  let config = {}
  let restUntil = 0

  // The hook's reply, or nothing.
  function hook(name, session, fields = {}, { limit = LIMIT, signal } = {}) {
    if (Date.now() < restUntil) return Promise.resolve()
    const { root, id } = session
    const event = {
      hook_event_name: name,
      session_id: root.id,
      agent_id: root === session ? undefined : id,
      cwd: directory,
      client: { arguments: process.argv.slice(2), in_terminal: !isMainThread, permission: root.permission },
      endpoints: endpoints(config),
      ...fields,
    }
    return new Promise((done) => {
      const [program, ...words] = SETTINGS.hooks[name]
      const options = { cwd: directory, stdio: ["pipe", "pipe", "ignore"], windowsHide: true, signal }
      const child = spawn(program, words, options)
      const chunks = []
      const timer = setTimeout(() => {
        restUntil = Date.now() + REST * 1000
        child.kill("SIGKILL")
        end()
      }, limit * 1000)
      function end() {
        clearTimeout(timer)
        done(Buffer.concat(chunks).toString())
      }
      child.on("error", end).on("close", end)
      child.stdout.on("data", (chunk) => chunks.push(chunk))
      child.stdin.on("error", () => {}).end(JSON.stringify(event))
    })
      .then(JSON.parse)
      .then(async ({ systemMessage, hookSpecificOutput: reply }) => {
        if (reply.additionalContext) session.context.push(reply.additionalContext)
        if (systemMessage && reply.attended) await show(root, systemMessage)
        else if (systemMessage) console.error(systemMessage)
        return reply
      })
      .catch(() => {})
  }

  // A session's events keep their order.
  function inOrder({ root }, step) {
    return (root.queue = root.queue.then(step).catch(() => {}))
  }

  // The text joins the agent's latest message, where it stays. A toast would vanish, and a message of
  // its own would be answered by the model if the person had already gone on.
  async function show(session, text) {
    if (!session.reply) return session.unshown.push(text)
    if (!(await addToReply(session, text))) await toast(text, 120)
    // That interface holds a part back until another follows.
    else if (process.argv.includes("--mini")) await addToReply(session, "\u200b")
  }

  async function addToReply(session, text) {
    const now = Date.now()
    const part = { ...textPart(session.reply, text), ignored: true, time: { start: now, end: now } }
    const url = `/session/${session.id}/message/${part.messageID}/part/${part.id}`
    const sent = await client._client?.patch({ url, body: part }).catch(() => {})
    return Boolean(sent?.data)
  }

  function toast(message, seconds) {
    const body = { title: "uptake", message, variant: "info", duration: seconds * 1000 }
    return client.tui.showToast({ body }).catch(() => {})
  }

  async function find(id) {
    if (!sessions.has(id)) {
      const { parentID, permission } = (await client.session.get({ path: { id } })).data
      const session = { id, permission, queue: Promise.resolve(), context: [], unshown: [], starts: new Map() }
      session.root = parentID ? (await find(parentID)).root : session
      if (!sessions.has(id)) sessions.set(id, session)
    }
    return sessions.get(id)
  }

  function start(session) {
    const isNew = begun.delete(session.id)
    // Nothing tells that the person has left a session, except that they begin another.
    if (isNew) for (const other of sessions.values()) if (!other.turn) finish(other)
    session.open = true
    announce(session, isNew ? "startup" : "resume")
  }

  function announce(session, source) {
    inOrder(session, () => hook("session.start", session, { source }))
  }

  function finish(session) {
    if (!session.open) return session.root.queue
    session.open = false
    stopWaiting(session)
    return inOrder(session, () => hook("session.end", session))
  }

  // The end of a turn may be waiting for a grade, which can as well come with a later turn.
  function stopWaiting({ ending }) {
    if (ending) setTimeout(() => ending.abort(), WAIT.grade * 1000).unref()
  }

  function endTurn(session) {
    const { turn, failed, said } = session
    session.busy = session.turn = undefined
    session.starts.clear()
    if (!turn || failed) return // someone who has interrupted the agent wants no question
    const { signal } = (session.ending = new AbortController())
    inOrder(session, () => hook("session.idle", session, { last_assistant_message: said }, { signal }))
  }

  async function prompt({ sessionID }, { message, parts }) {
    const session = await find(sessionID)
    if (session.root !== session || parts.every((part) => part.ignored)) return
    const typed = parts.filter((part) => part.type === "text" && !part.synthetic && !part.ignored)
    const expanded = session.command
    session.command = undefined
    // The transcript has only what a command was expanded to.
    if (expanded) for (const part of typed) part.metadata = { ...part.metadata, command: expanded.name }
    const text = expanded?.line ?? typed.map((part) => part.text).join("\n")
    const name = text.trim().split(/\s/, 1)[0].slice(1)
    const slash = text.trim().startsWith("/") && isOurs(name) ? SETTINGS.commands[name] : undefined

    stopWaiting(session)
    if (!session.open) start(session)
    const isMidTurn = session.busy && session.turn
    if (!isMidTurn) Object.assign(session, { turn: message.id, said: "", failed: false, usedTool: false })
    const fields = { prompt: text, turn: session.turn, is_command: !!expanded, with_output: !!slash?.runs }
    const limit = LIMIT + (slash?.runs ? SETTINGS.command_seconds : 0)
    const heard = inOrder(session, () => {
      if (!session.busy) session.reply = undefined
      return hook("chat.message", session, fields, { limit })
    })
    const slow = slash && setTimeout(toast, 2000, `Running /${name}…`, 5)
    const reply = await within(slash ? limit : WAIT.event, heard)
    clearTimeout(slow)

    const context = session.context.splice(0)
    if (slash && reply) context.push(slash.prompt.replaceAll("{session}", session.id))
    if (slash && !reply) {
      context.push("This was a command for uptake, which did not receive it. Do nothing, and say only that.")
      session.unshown.push(BROKEN)
    }
    if (context.length) parts.push({ ...textPart(message, context.join("\n\n")), synthetic: true })
  }

  async function check({ tool, sessionID, callID }, { args }) {
    const session = await find(sessionID)
    session.starts.set(callID, Date.now())
    const hasChecks = SETTINGS.markers.some((marker) => existsSync(resolve(repository, marker)))
    if (!hasChecks || !SETTINGS.checked_tools.includes(tool)) return // and Python is not started
    const reply = await within(WAIT.check, hook("tool.execute.before", session, { tool, args }))
    return reply?.permissionDecisionReason
  }

  async function afterTool({ tool, sessionID, callID, args }, result) {
    const session = await find(sessionID)
    const seconds = (Date.now() - (session.starts.get(callID) ?? Date.now())) / 1000
    // The first tool of any kind shows that the turn is more than an answer.
    if (session.usedTool && SETTINGS.harmless_tools.includes(tool)) return
    session.usedTool = true
    const { exit, output, diff, files } = result.metadata ?? {}
    const fields = { tool, args, seconds, result: { exit, output, diff, files } }
    await within(WAIT.event, inOrder(session, () => hook("tool.execute.after", session, fields)))
    const text = session.context.splice(0).join("\n\n")
    if (text && Array.isArray(result.content)) result.content.push({ type: "text", text }) // an MCP tool's
    else if (text) result.output += `\n\n${text}`
  }

  function hear({ type, properties: { sessionID, info, part, status } }) {
    if (type === "session.created") begun.add(info.id)
    const session = sessions.get(sessionID ?? info?.sessionID ?? part?.sessionID)
    if (!session?.open) return
    if (type === "session.status" && status.type === "idle") endTurn(session)
    else if (type === "session.status") session.busy = true
    else if (type === "session.error") session.failed = true
    else if (type === "session.compacted") announce(session, "compact")
    else if (type === "message.updated" && isRunningReply(info)) {
      if (session.reply?.id !== info.id) session.failed = false
      session.reply = info
      for (const text of session.unshown.splice(0)) show(session, text).catch(() => {})
    } else if (type === "message.part.updated" && part.type === "text" && !part.ignored) {
      if (part.messageID === session.reply?.id) session.said = part.text
    }
  }

  const hooks = {
    config(loaded) {
      config = loaded
      config.command ??= {}
      for (const [name, { description }] of Object.entries(SETTINGS.commands)) {
        config.command[name] = { description, template: `/${name} ${NO_ARGUMENTS}`, subtask: false }
      }
    },
    event: ({ event }) => hear(event),
    async "command.execute.before"({ command, sessionID, arguments: words }, { parts }) {
      const line = `/${command} ${words}`.trim()
      if (isOurs(command)) parts.find((part) => part.type === "text").text = line
      const session = await find(sessionID)
      session.command = { name: command, line }
    },
    "chat.message": prompt,
    "tool.execute.after": afterTool,
    async "shell.env"({ sessionID }, { env }) {
      if (sessionID) env[SETTINGS.session_variable] = (await find(sessionID)).root.id
    },
    "experimental.chat.messages.transform"(_, { messages }) {
      // What was shown to the person, such as a question's key, is not for the model.
      const isShown = (part) => part.ignored && part.metadata?.uptake
      for (const each of messages) each.parts = each.parts.filter((part) => !isShown(part))
    },
    async "experimental.session.compacting"({ sessionID }) {
      const session = await find(sessionID)
      if (session.root !== session) return
      if (!session.open) start(session)
      inOrder(session, () => hook("session.compacting", session))
    },
    dispose: () => within(WAIT.exit, Promise.all([...sessions.values()].map(finish))),
  }
  return {
    ...Object.fromEntries(Object.entries(hooks).map(([name, step]) => [name, quietly(step)])),
    async "tool.execute.before"(call, given) {
      const refusal = await quietly(check)(call, given)
      if (refusal) throw new Error(refusal)
    },
  }
}

function quietly(step) {
  return async (...given) => {
    try {
      return await step(...given)
    } catch {}
  }
}

function within(seconds, promise) {
  let timer
  const late = new Promise((done) => (timer = setTimeout(done, seconds * 1000)))
  return Promise.race([promise, late]).finally(() => clearTimeout(timer))
}

function isRunningReply({ role, summary, time }) {
  return role === "assistant" && !summary && !time.completed
}

function isOurs(command) {
  return Object.hasOwn(SETTINGS.commands, command)
}

// Git's folder, which all the worktrees of a repository share, if this plugin is for that repository.
function servedRepository(worktree) {
  let folder = join(worktree, ".git")
  if (statSync(folder).isFile()) {
    folder = resolve(worktree, readFileSync(folder, "utf8").replace("gitdir:", "").trim())
    const common = join(folder, "commondir")
    if (existsSync(common)) folder = resolve(folder, readFileSync(common, "utf8").trim())
  }
  if (!SETTINGS.repository || realpathSync(folder) === realpathSync(SETTINGS.repository)) return folder
}

// Where this session's settings send each provider's requests. The hook keeps only checksums.
function endpoints({ provider = {} }) {
  const choices = ({ api, npm, options }) => [api, npm, options?.baseURL]
  return Object.fromEntries(Object.entries(provider).map(([id, stated]) => [id, choices(stated)]))
}

let made = 0

// Parts are shown in the order of their ids, which start with the time.
function textPart({ id: messageID, sessionID }, text) {
  const time = BigInt.asUintN(48, BigInt(Date.now()) * 4096n + 4095n).toString(16).padStart(12, "0")
  const id = `prt_${time}${String(++made).padStart(6, "0")}${randomUUID().slice(0, 8)}`
  return { id, sessionID, messageID, type: "text", text, metadata: { uptake: {} } }
}
