---@meta
-- The messages of docs/lsp.md.

---@class moot.Arguments
---@field uri? string
---@field workspace? string
---@field range? lsp.Range
---@field task? string
---@field context? string
---@field tools? string[]
---@field mode? string
---@field rounds? integer
---@field rule? string
---@field agent? string
---@field taskId? string
---@field explore? boolean
---@field planOnly? boolean
---@field executor? string
---@field review? string
---@field yes? boolean
---@field base? string
---@field commit? string
---@field commits? string
---@field staged? boolean
---@field full? boolean
---@field dryRun? boolean
---@field runId? string
---@field finding? string
---@field findings? string[]
---@field pr? integer
---@field choose? boolean
---@field id? string

---@class moot.Option
---@field id string
---@field label string
---@field description? string
---@field picked? boolean

---@class moot.Question
---@field runId string
---@field header string
---@field question string
---@field kind "one"|"many"|"text"
---@field options moot.Option[]

---@alias moot.Answer { ids: string[] }|{ text: string }

---@class moot.Step
---@field id string|integer
---@field label string
---@field state "pending"|"running"|"done"|"failed"|"cancelled"
---@field seat? string
---@field activity? string
---@field tokens? integer
---@field elapsedMs? integer

---@class moot.RunUpdate
---@field runId string
---@field title string
---@field state "running"|"waiting"|"done"|"failed"|"cancelled"
---@field steps moot.Step[]
---@field output? { step: string|integer, text: string, reset?: boolean }[]
---@field tokens? integer
---@field costUsd? number
---@field calls? integer
---@field message? string
---@field report? string
---@field transient? boolean
---@field cause? string
---@field coverage? string
---@field action? lsp.Command
---@field resumed? string

---@class moot.RecordedRun
---@field id string
---@field title string
---@field state string
---@field calls integer
---@field report? string A path.

---@class moot.Show
---@field runId? string
---@field title string
---@field uri string
---@field purpose "read"|"edit"

---@class moot.DiffFile
---@field uri string
---@field path string
---@field before? string
---@field after? string
---@field note? string

---@class moot.Diff
---@field runId string
---@field title string
---@field files moot.DiffFile[]

---@class moot.Finding
---@field key string
---@field id string
---@field runId string
---@field severity "critical"|"high"|"medium"|"low"
---@field status string
---@field title string
---@field raisedBy string[]
---@field state? "new"|"open"|"fixed"
---@field uri? string
---@field range? lsp.Range
