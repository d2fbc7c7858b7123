-- Tries a shot in several winds, scores the cloth in each, and lays the results out best first.
--
--   plush script scripts/wind_wedge.lua GRAPH [KEY=VALUE...]
--
-- A key that is not one of OPTIONS is set on the graph, as --set would: shot=walk.usdc.

local arguments = require "arguments"
local plush = require "plush"

local refuse = arguments.refuse

---@type table<string, string>
local OPTIONS = {
  speeds = "1,2,4", -- In m/s. Still air is added, to measure against.
  direction = "1,0,0",
  billow = "0.04", -- How far from where it hangs in still air the cloth should be, in metres.
  param = "fx.wind", -- What takes the wind, as a key of --set.
  cloth = "fx.solved", -- The node to score.
  show = "fx.skin,fx.render", -- The nodes to draw.
  pictures = "4", -- Frames in each variant's row.
  size = "240", -- Of a picture, in pixels.
}
local SCORED_FRAMES = 6
local CAPTION_PIXELS = 16

---@class Scored: plush.Variant
---@field speed number
---@field billow number The mean distance from the cloth in still air, in metres.
---@field jitter number The mean change in that offset's motion from one frame to the next, in metres.
---@field score number In centimetres. Zero is perfect: the billow asked for, and no jitter.

---@param text string
---@return string[]
local function split(text)
  local items = {}
  for item in text:gmatch "[^,%s]+" do
    items[#items + 1] = item
  end
  return items
end

---@param key string
---@param count? integer How many numbers there must be; otherwise at least one.
---@return number[]
local function numbers_of(key, count)
  local numbers = split(OPTIONS[key])
  for i, item in ipairs(numbers) do
    numbers[i] = tonumber(item) or refuse(("%s: '%s' is not a number"):format(key, item))
  end
  if #numbers ~= (count or math.max(#numbers, 1)) then
    refuse(("%s takes %s number(s), not %d"):format(key, count or "one or more", #numbers))
  end
  return numbers
end

-- The mean length, over all points, of a weighted sum of the variant's offsets from still air on several frames.
---@param graph plush.Graph
---@param still plush.Graph
---@param first number The frame of the first weight.
---@param weights number[]
---@return number
local function mean_offset(graph, still, first, weights)
  local sums = {}
  for k, weight in ipairs(weights) do
    local calm = still:read(OPTIONS.cloth, first + k - 1)
    for i, point in ipairs(graph:read(OPTIONS.cloth, first + k - 1)) do
      sums[i] = sums[i] or {0, 0, 0}
      for axis = 1, 3 do
        sums[i][axis] = sums[i][axis] + weight * (point[axis] - calm[i][axis])
      end
    end
  end
  local total = 0
  for _, sum in ipairs(sums) do
    total = total + math.sqrt(sum[1] ^ 2 + sum[2] ^ 2 + sum[3] ^ 2)
  end
  return total / math.max(#sums, 1)
end

-- Evenly spread up to the last. The first is left out, since no wind has acted on it yet.
---@param graph plush.Graph
---@param count integer
---@return number[]
local function spread_frames(graph, count)
  local frames = {}
  count = math.max(math.min(count, graph.last - graph.first), 1)
  for i = 1, count do
    frames[i] = graph.first + (graph.last - graph.first) * i // count
  end
  return frames
end

---@param variant Scored
---@param still plush.Graph
---@param target number
local function score(variant, still, target)
  variant.billow, variant.jitter = 0, 0
  local frames = spread_frames(still, SCORED_FRAMES)
  for _, frame in ipairs(frames) do
    variant.billow = variant.billow + mean_offset(variant.graph, still, frame, {1}) / #frames
    variant.jitter = variant.jitter + mean_offset(variant.graph, still, frame - 2, {1, -2, 1}) / #frames
  end
  variant.score = -100 * (math.abs(variant.billow - target) + variant.jitter)
end

-- Each variant has drawn its own row of frames; this stacks them.
---@param shot plush.Graph
---@param ranked Scored[]
---@param width integer
---@param height integer
---@return plush.Result
local function draw_sheet(shot, ranked, width, height)
  local nodes, rows = {}, {}
  for rank, variant in ipairs(ranked) do
    local name = "wedge_row_" .. rank
    local label = "%0" .. #tostring(#ranked) .. "d. wind %g m/s, score %.2f"
    nodes[name] = {type = "read_image", file = (variant.out:gsub("%$", "$$")) .. "/row.png"}
    rows[label:format(rank, variant.speed, variant.score)] = name
  end
  nodes.wedge_sheet = {
    type = "contact_sheet", ["in"] = rows, file = "wind_wedge.png", columns = 1, width = width, height = height,
  }
  return shot:with {frames = {shot.first, shot.first}, nodes = nodes}:run {nodes = "wedge_sheet", frames = shot.first}
end

local shot = arguments.load(OPTIONS)
local shown, size = spread_frames(shot, numbers_of("pictures", 1)[1]), numbers_of("size", 1)[1]
local target = numbers_of("billow", 1)[1]
local x, y, z = table.unpack(numbers_of("direction", 3))
local norm = math.sqrt(x * x + y * y + z * z)
if norm == 0 then
  refuse "direction cannot be zero"
end
local speeds, winds = {0}, {{0, 0, 0}}
for _, speed in ipairs(numbers_of "speeds") do
  if speed ~= 0 then
    speeds[#speeds + 1] = speed
    winds[#winds + 1] = {x * speed / norm, y * speed / norm, z * speed / norm}
  end
end

local row = {
  type = "contact_sheet", ["in"] = split(OPTIONS.show), file = "row.png",
  frames = shown, columns = #shown, width = size, height = size,
}
local variants = shot:with {nodes = {wedge_row = row}}:wedge {[OPTIONS.param] = winds} --[=[@as Scored[]]=]
local results, all_ok = plush.run_all(variants, {nodes = {OPTIONS.cloth, "wedge_row"}})
if not results[1].ok then
  io.stderr:write "wind_wedge: the shot fails even in still air\n"
  return false
end

local ranked = {}
for i, variant in ipairs(variants) do
  variant.speed = speeds[i]
  if results[i].ok then
    score(variant, variants[1].graph, target)
    ranked[#ranked + 1] = variant
  else
    print(("wind %g m/s failed"):format(variant.speed))
  end
end
table.sort(ranked, function(a, b)
  return a.score > b.score or (a.score == b.score and a.speed < b.speed)
end)

print "wind m/s   score  billow cm  jitter cm"
for _, variant in ipairs(ranked) do
  print(("%8g %7.2f %10.2f %10.2f"):format(variant.speed, variant.score, 100 * variant.billow, 100 * variant.jitter))
end
local sheet = draw_sheet(shot, ranked, math.min(#shown * size, 4096), size + CAPTION_PIXELS)
print(sheet.files[1] or "no contact sheet")
return all_ok and sheet.ok
