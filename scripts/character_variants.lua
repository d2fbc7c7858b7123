-- Makes seeded variants of a character by drawing the handles and sliders of a morph node at random.
--
--   plush script scripts/character_variants.lua GRAPH [KEY=VALUE...]
--
-- The pictures and meshes go to the folder `variants`, with the values that made them. A sheet shows them all.
-- A key that is not one of OPTIONS is set on the graph, as --set would.

local arguments = require "arguments"
local plush = require "plush"

local refuse = arguments.refuse

---@type table<string, string>
local OPTIONS = {
  node = "face", -- The morph node.
  count = "100",
  seed = "1", -- Variant N depends on this and on N alone.
  spread = "0.9", -- How far from neutral the draws go, from 0 to 1.
  size = "128", -- Of a picture, in pixels.
  mesh = "glb", -- The extension of the meshes, or "" for none.
}

---@param key string
---@param least integer
---@return integer
local function whole(key, least)
  local number = math.tointeger(tonumber(OPTIONS[key]))
  if not number or number < least then
    refuse(("%s must be a whole number from %d, not '%s'"):format(key, least, OPTIONS[key]))
  end
  return number --[[@as integer]]
end

---@param graph plush.Graph
---@return {name: string, kind: string, targets: string[]}[]
local function widgets_of(graph)
  local widgets = {}
  local described = graph:read(OPTIONS.node .. ".morphs", graph.first, ".morph_widgets")[1]
  for name, kind, list in described:gmatch '"name":%s*"(.-)",%s*"kind":%s*"(.-)",%s*"targets":%s*(%b[])' do
    local targets = {}
    for target in list:gmatch '"(.-)"' do
      targets[#targets + 1] = target ~= "" and target or nil
    end
    widgets[#widgets + 1] = {name = name, kind = kind, targets = targets}
  end
  -- With no widgets, every target is a slider.
  return #widgets > 0 and widgets
    or {{kind = "none", targets = graph:read(OPTIONS.node .. ".morphs", graph.first, "morph_targets")}}
end

---@param widgets {name: string, kind: string, targets: string[]}[]
---@param spread number
---@return {weights: table<string, number>, handles: table<string, number[]>}
local function draw(widgets, spread)
  local function signed()
    return math.floor(spread * (2 * math.random() - 1) * 1000 + 0.5) / 1000
  end
  local values = {weights = {}, handles = {}}
  for _, widget in ipairs(widgets) do
    if widget.kind == "none" then
      for _, target in ipairs(widget.targets) do
        values.weights[target] = math.abs(signed())
      end
    else
      values.handles[widget.name] = widget.kind == "linear" and {math.abs(signed()), 0} or {signed(), signed()}
    end
  end
  return values
end

---@param path string
---@param text string
local function save(path, text)
  local file <close> = assert(io.open(path, "w"))
  assert(file:write(text, "\n"))
end

local loaded = arguments.load(OPTIONS)
local character = loaded:with {frames = {loaded.first, loaded.first}}
local count, seed, size = whole("count", 1), whole("seed", 0), whole("size", 16)
local spread = tonumber(OPTIONS.spread) or refuse(("spread: '%s' is not a number"):format(OPTIONS.spread))
local widgets = widgets_of(character)

local jobs, drawn, pictures, cells = {}, {}, {}, {}
for index = 1, count do
  math.randomseed(seed, index)
  local name = ("%0" .. #tostring(count) .. "d"):format(index)
  local picture = "variants/" .. name .. ".png"
  local nodes = {
    variant_picture = {
      type = "render", ["in"] = OPTIONS.node, file = picture, width = size, height = size, samples = 4, ground = false,
    },
    variant_mesh = OPTIONS.mesh ~= ""
        and {type = "write", ["in"] = OPTIONS.node, file = "variants/" .. name .. "." .. OPTIONS.mesh} or nil,
  }
  drawn[index] = draw(widgets, spread)
  jobs[index] = {
    graph = character:with {nodes = nodes, overrides = {[OPTIONS.node] = {set = drawn[index]}}},
    nodes = {"variant_picture", nodes.variant_mesh and "variant_mesh"},
  }
  pictures["variant_" .. name] = {type = "read_image", file = plush.out:gsub("%$", "$$") .. "/" .. picture}
  cells[name] = "variant_" .. name
end
if not select(2, plush.run_all(jobs)) then
  return false
end
save(plush.out .. "/variants/values.json", plush.json(drawn))

pictures.sheet = {type = "contact_sheet", ["in"] = cells, file = "variants.png", width = size, height = size}
local sheet = plush.graph {frames = {1, 1}, nodes = pictures}:run()
print(("%d variants are in %s/variants, and on %s/variants.png"):format(count, plush.out, plush.out))
return sheet.ok
