---@meta plush
-- The types of the `plush` module, for LuaLS. docs/scripts.md describes it.

---@class plush.RunOptions
---@field out? string
---@field nodes? string|string[]
---@field frames? number|string|number[]
---@field dry? boolean
---@field verify? boolean

---@class plush.Job: plush.RunOptions
---@field graph plush.Graph

---@class plush.Variant: plush.Job
---@field values table<string, any>
---@field label string
---@field out string

---@class plush.NodeResult
---@field path string
---@field type string
---@field status string
---@field cooked integer
---@field reused integer
---@field seconds number
---@field error? string
---@field frame? number

---@class plush.Result
---@field ok boolean
---@field seconds number
---@field cooked integer
---@field reused integer
---@field messages string
---@field files string[]
---@field nodes table<integer|string, plush.NodeResult>

---@class plush.Graph
---@field path string
---@field first number
---@field last number
---@field fps number
---@field warnings string
---@field with fun(self: plush.Graph, layer: table|string): plush.Graph
---@field set fun(self: plush.Graph, values: table<string, any>): plush.Graph
---@field wedge fun(self: plush.Graph, values: table<string, any[]>): plush.Variant[]
---@field run fun(self: plush.Graph, options?: plush.RunOptions): plush.Result
---@field inspect fun(self: plush.Graph, node: string, frame?: number): table
---@field read fun(self: plush.Graph, node: string, frame?: number, attribute?: string, parts?: string): any[]

---@class plush
---@field out string
---@field version string
---@field load fun(path: string, options?: {set?: table<string, any>, params?: string, row?: string}): plush.Graph
---@field graph fun(description: table): plush.Graph
---@field run_all fun(jobs: (plush.Graph|plush.Job)[], options?: plush.RunOptions): plush.Result[], boolean
---@field csv fun(path: string, options?: {text?: boolean}): table<string, string|number>[], string[]
---@field json fun(value: any): string
---@field clock fun(): number
local plush = {}

return plush
